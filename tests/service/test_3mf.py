"""3MF packages: units, components, materials, colours and textures."""

import pytest
from model_kit import COLORS, PICTURE, PLATE, linear, quarter_values, refused, view
from numpy.testing import assert_allclose
from props import archive

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
LINKS = f"""<Relationships><Relationship Target="/Metadata/t.png" Type="{SCHEMAS}/thumbnail"/>
    <Relationship Target="/3D/Top.model" Type="{SCHEMAS}/2013/01/3dmodel"/></Relationships>"""


def plate(attributes="", low="", high="", corners=PLATE):
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in corners)
    return f"""<object id="1" {attributes}><mesh><vertices>{points}</vertices><triangles>
        <triangle v1="0" v2="1" v3="2" {low}/><triangle v1="0" v2="2" v3="3" {high}/>
        </triangles></mesh></object>"""


def model(resources, build='<item objectid="1"/>', attributes='unit="meter"'):
    return f"""<model {attributes} xmlns="{SCHEMAS}/core/2015/02"
        xmlns:m="{SCHEMAS}/material/2015/02" xmlns:p="{SCHEMAS}/production/2015/06"
        xmlns:b="{SCHEMAS}/beamlattice/2017/02">
        <resources>{resources}</resources><build>{build}</build></model>"""


def package(*arguments, files=None, **options):
    return archive(
        {"_rels/.rels": LINKS, "3D/Top.model": model(*arguments, **options)} | (files or {})
    )


@pytest.mark.parametrize(
    "unit, metres", [("", 1e-3), ('unit="inch"', 0.0254), ('unit="micron"', 1e-6)]
)
def test_the_declared_unit_is_applied(ff, unit, metres):
    asset = ff.upload("", package(plate(corners=PLATE / metres), attributes=unit))
    assert (asset["up"], asset["parts"], asset["warnings"]) == ("z", ["object_1"], [])
    assert_allclose(asset["bounds"], [PLATE[0], PLATE[2]], atol=1e-6)


def test_components_may_lie_in_other_parts_of_the_package(ff):
    pair = """<object id="1" name="pair"><components><component p:path="/3D/o.model" objectid="1"/>
        <component p:path="/3D/o.model" objectid="1" transform="1 0 0 0 1 0 0 0 1 5 0 0"/>
        </components></object>"""
    turned = '<item objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 3"/>'
    files = {"3D/o.model": model(plate('name="lid"'), "")}
    asset = ff.upload(
        "a.3mf", package(pair, turned, 'unit="meter" requiredextensions="p"', files=files)
    )
    assert (asset["parts"], asset["triangles"]) == (["pair", "lid"], 4)
    assert_allclose(asset["bounds"], [[-1.05, -1.05, 1], [1.05, 6.05, 1]], atol=1e-6)


def test_long_lists_keep_their_order_however_their_rows_are_spelled(ff):
    spellings = ['<vertex x="{}" y="{}" z="{}"/>'] * 2500 + [
        "<vertex x='{}' y='{}' z='{}'/>",
        '<vertex\nx="{}" y="{}" z="{}"></vertex>',
        '<vertex note="/>" x="{}" y="{}" z="{}" />\r\n',
        '<!-- <vertex x="9" y="9" z="9"/> --><vertex x="{}" y="{}" z="{}"/>',
    ]
    rows = "".join(text.format(at, 2 * at, 0) for at, text in enumerate(2 * spellings))
    faces = '<triangle v1="7" v2="2502" v3="5007"/>' * 3000
    mesh = f"<mesh><vertices>{rows}</vertices><triangles>{faces}</triangles></mesh>"
    asset = ff.upload("", package(f'<object id="1">{mesh}</object>'))
    assert asset["triangles"] == 3000
    assert_allclose(asset["bounds"], [[7, 14, 0], [5007, 10014, 0]])


@pytest.mark.parametrize("resources", [plate(high="?"), plate() + "<object ?/>"])
def test_damage_is_placed_at_its_byte(ff, resources):
    place = model(resources).index("?")
    assert f"near byte {place}:" in refused(ff, "a.3mf", package(resources))


GROUPS = """<basematerials id="2"><base name="red" displaycolor="#FF0000"/>
    <base name="sky" displaycolor="#3366ffFF"/></basematerials>
    <m:colorgroup id="3"><m:color color="#00FF00"/><m:color color="#3366FF"/></m:colorgroup>
    <m:compositematerials id="4" matid="2" matindices="0 1"><m:composite values="0.5 0.5"/>
    </m:compositematerials>
    <m:multiproperties id="5" pids="2 3"><m:multi pindices="0 1"/></m:multiproperties>"""
SKY = linear([51, 102, 255])


@pytest.mark.parametrize(
    "low, color, warnings",
    [
        ('p1="1"', SKY, 0),
        ('pid="3" p1="1"', SKY, 0),
        ('pid="4" p1="0"', (SKY + [1, 0, 0]) / 2, 0),
        ('pid="5" p1="0"', SKY, 1),
        ('paint_color="8"', [1, 0, 0], 1),
    ],
)
def test_a_triangle_has_its_own_colour_or_its_objects(ff, low, color, warnings):
    asset = ff.upload("", package(GROUPS + plate('pid="2" pindex="0"', low)))
    assert "red" in asset["materials"] and len(asset["warnings"]) == warnings
    assert_allclose(
        view(ff, asset, "albedo")["albedo"][[20, 10], [25, 15]], [color, [1, 0, 0]], atol=0.01
    )


def test_a_texture_is_upright(ff):
    places = "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v in ["00", "10", "11", "01"])
    group = f"""<m:texture2d id="2" path="/3D/Textures/p.png"/>
        <m:texture2dgroup id="3" texid="2">{places}</m:texture2dgroup>"""
    painted = plate("", 'pid="3" p1="0" p2="1" p3="2"', 'pid="3" p1="0" p2="2" p3="3"')
    asset = ff.upload("", package(group + painted, files={"3D/Textures/p.png": PICTURE}))
    assert_allclose(quarter_values(view(ff, asset, "albedo")["albedo"]), COLORS, atol=0.01)


@pytest.mark.parametrize(
    "content, cause",
    [
        (package(plate(), '<item objectid="7"/>'), 'id "7"'),
        (package(plate(corners=PLATE[:3])), 'vertex "3"'),
        (package(GROUPS + plate(low='pid="2" p1="2"')), "number 2"),
        (
            package('<object id="1"><components><component objectid="1"/></components></object>'),
            "itself",
        ),
        (package(plate(), attributes='requiredextensions="b"'), "beamlattice"),
        (package(plate(), attributes='unit="cubit"'), "cubit"),
        (package("<object"), "3D/Top.model"),
        (model(plate()).encode(), "is a zip"),
        (package(plate().replace("</vertices>", '<farframe-rows run="0"/></vertices>')), "element"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_its_cause(ff, content, cause):
    assert cause in refused(ff, "a.3mf", content)
