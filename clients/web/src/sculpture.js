// What the viewer shows until it is given a model: a twisted ring of plates around a mirror ball.

const PLATES = 60;
const RING_RADIUS = 0.62;
const RING_HEIGHT = 0.96;
const PLATE_SIDE = 0.3;
const TWIST_DEGREES = 270; // a multiple of 90, so that the ring closes
const TINTS = [
  [0.9, 0.16, 0.06],
  [1, 0.55, 0.1],
  [0.04, 0.5, 0.48],
  [0.1, 0.14, 0.7],
];
const FIRST_PLATE_ID = 10;

/** @param {number} value */
const tidy = (value) => Number(value.toFixed(3));

/** @param {number} share of the way round the ring */
function tint(share) {
  const place = share * TINTS.length;
  const [from, to] = [TINTS[Math.floor(place)], TINTS[Math.ceil(place) % TINTS.length]];
  return from.map((value, channel) => tidy(value + (to[channel] - value) * (place % 1)));
}

const plates = Array.from({ length: PLATES }, (_, index) => {
  const share = index / PLATES;
  const angle = 2 * Math.PI * share;
  return {
    position: [tidy(RING_RADIUS * Math.cos(angle)), tidy(RING_RADIUS * Math.sin(angle)), 0],
    angles: [0, tidy(TWIST_DEGREES * share), tidy(360 * share)],
    scale: [PLATE_SIDE, 0.028, PLATE_SIDE],
    color: tint(share),
    id: FIRST_PLATE_ID + index,
  };
});

export const SCULPTURE = {
  bounds: [
    [-0.7, -0.1, -0.3],
    [0.7, 1.75, 0.3],
  ],
  nodes: {
    ring: {
      shape: "box",
      position: [0, RING_HEIGHT, 0],
      instances: plates,
      material: { roughness: 0.35 },
    },
    ball: {
      shape: "sphere",
      position: [0, RING_HEIGHT, 0],
      scale: 0.52,
      material: { metallic: 1, roughness: 0.1 },
    },
    plinth: {
      shape: "cylinder",
      position: [0, 0.06, 0],
      scale: [1.1, 0.12, 1.1],
      material: { color: "#e9e6e0", roughness: 0.7 },
    },
  },
};
