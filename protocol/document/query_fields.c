// A query: rays to cast, or points whose nearest surface is wanted.
#include <openssl/evp.h>

#include "protocol/document/tables.h"

enum { MOST_VECTORS = 1 << 20 };

#define RAYS FF_FORM(0, 0)
#define POINTS FF_FORM(0, 1)

static bool fail_count(ff_reader *reader, size_t count) {
    return ff_fail(reader->error, FF_ERR_OVER_LIMIT,
                   "a query takes up to %d rays or points, not %zu; split it", MOST_VECTORS, count);
}

static bool decode(ff_reader *reader, const char *text, ff_bytes *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strspn(text, digits);
    size_t padding = strspn(text + length, "=");
    if (text[length + padding] || padding > 2 || (length + padding) % 4 != 0 ||
        length > INT32_MAX) {
        return ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                       "\"%s\" must be base64, padded and on one line", reader->key);
    }
    size_t room = (length + padding) / 4 * 3;
    uint8_t *decoded = ff_arena_array(reader->arena, room, 1);
    if (!decoded) {
        return ff_fail_memory(reader->error);
    }
    EVP_DecodeBlock(decoded, (const uint8_t *)text, (int)(length + padding));
    *bytes = (ff_bytes){decoded, room - padding};
    return true;
}

static bool read_packed(ff_reader *reader, const cJSON *json, size_t size, ff_doubles *list) {
    ff_bytes bytes;
    if (!decode(reader, json->valuestring, &bytes)) {
        return false;
    }
    if (bytes.size % (3 * size) != 0) {
        return ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                       "\"%s\" holds %zu bytes, but each vector takes %zu", reader->key, bytes.size,
                       3 * size);
    }
    size_t count = bytes.size / size;
    if (count / 3 > MOST_VECTORS) {
        return fail_count(reader, count / 3);
    }
    double *numbers =
        size == sizeof(double) ? (double *)bytes.data : FF_NEW(reader->arena, double, count);
    for (size_t at = 0; numbers && at < count; at++) {
        numbers[at] = size == sizeof(double) ? numbers[at] : ((const float *)bytes.data)[at];
        if (!(fabs(numbers[at]) <= ff_coordinate_type.max)) {
            return ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                           "vector %zu holds %g, which is no coordinate", at / 3, numbers[at]);
        }
    }
    *list = (ff_doubles){numbers, count};
    return numbers || ff_fail_memory(reader->error);
}

static bool read_floats(ff_reader *reader, const cJSON *json, void *value) {
    return read_packed(reader, json, sizeof(float), value);
}

static bool read_doubles(ff_reader *reader, const cJSON *json, void *value) {
    return read_packed(reader, json, sizeof(double), value);
}

#define PACKED(hook)                                                                               \
    FF_TYPE(FF_TYPE_CUSTOM, .size = sizeof(ff_doubles), .item = &ff_text_type, .finish = (hook))

static const ff_field packed_fields[] = {
    {"float32", FF_WHOLE, PACKED(read_floats), "Base64 of little-endian numbers, three a vector",
     .forms = FF_FORM(0, 0)},
    {"float64", FF_WHOLE, PACKED(read_doubles), "The same in double precision",
     .forms = FF_FORM(0, 1)},
};
static const ff_type packed_type = {FF_STRUCT(ff_doubles, packed_fields)};
static const ff_type list_type = {FF_TYPE_LIST, .item = &ff_vec3_type};
static const ff_field vector_options[] = {
    {NULL, FF_WHOLE, &list_type},
    {NULL, FF_WHOLE, &ff_vec3_type},
    {NULL, FF_WHOLE, &packed_type},
};

static bool read_vectors(ff_reader *reader, const cJSON *json, void *value) {
    ff_doubles *list = value;
    if (cJSON_IsObject(json)) {
        if (!ff_read(reader, &packed_type, json, list)) {
            return false;
        }
    } else if (cJSON_IsNumber(json->child)) {
        double *one = FF_NEW(reader->arena, double, 3);
        *list = (ff_doubles){one, 3};
        return one ? ff_read(reader, &ff_vec3_type, json, one) : ff_fail_memory(reader->error);
    } else if (!ff_read(reader, &list_type, json, list)) {
        return false;
    } else if (list->count > MOST_VECTORS) {
        return fail_count(reader, list->count);
    } else {
        list->count *= 3;
    }
    return list->count > 0 ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE, "\"%s\" is empty", reader->key);
}

static const ff_type any_vectors = {FF_EITHER(ff_doubles, vector_options)};
static const ff_type vectors_type = {FF_TYPE_CUSTOM, .size = sizeof(ff_doubles),
                                     .item = &any_vectors, .finish = read_vectors};

static const ff_field fields[] = {
    {"origins", FF_AT(ff_query, origins), &vectors_type, "Where the rays start; one is for all",
     .forms = RAYS},
    {"directions", FF_AT(ff_query, directions), &vectors_type,
     "Of the rays, with any length; one is for all", .forms = RAYS},
    {"near", FF_AT(ff_query, near), FF_DOUBLE(FF_RANGE(0, 1e15)), "Metres of each ray to skip",
     .forms = RAYS},
    {"points", FF_AT(ff_query, origins), &vectors_type, "Whose nearest surface is wanted",
     .forms = POINTS},
    {"far", FF_AT(ff_query, far), FF_DOUBLE(FF_RANGE(0, 1e15), .above = true),
     "Metres within which to look; by default unlimited", .no_default = true},
};

static bool check_rays(ff_reader *reader, const ff_query *query) {
    size_t origins = query->origins.count / 3;
    size_t directions = query->directions.count / 3;
    if (origins != directions && origins != 1 && directions != 1) {
        return ff_fail_at(reader, "directions", FF_ERR_INVALID_VALUE,
                          "there are %zu \"origins\" but %zu \"directions\"", origins, directions);
    }
    for (size_t at = 0; at < directions; at++) {
        const double *along = &query->directions.items[3 * at];
        if (!isnormal(ff_length(FF_VEC3(along[0], along[1], along[2])))) {
            return ff_fail_at(reader, "directions", FF_ERR_INVALID_VALUE,
                              "direction %zu has no length", at);
        }
    }
    return query->near < query->far ||
           ff_fail_at(reader, "far", FF_ERR_INVALID_VALUE,
                      "\"far\", %g, must be more than \"near\", %g", query->far, query->near);
}

static bool finish_query(ff_reader *reader, const cJSON *json, void *value) {
    const ff_query *query = value;
    if (ff_json_member(json, "points")) {
        return true;
    }
    if (!query->origins.items || !query->directions.items) {
        return ff_fail_at(reader, query->origins.items ? "directions" : "origins",
                          FF_ERR_MISSING_FIELD,
                          "a query needs \"origins\" and \"directions\", or \"points\"");
    }
    return check_rays(reader, query);
}

const ff_type ff_query_type = {
    FF_STRUCT(ff_query, fields), .name = "Query",
    .help = "In a camera's place: rays to cast, or points whose nearest surface is wanted",
    .defaults = &(const ff_query){.far = INFINITY}, .finish = finish_query};
