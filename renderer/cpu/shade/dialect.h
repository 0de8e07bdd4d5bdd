// The types and functions of shaders/lib in C++, with a value for each lane. See its README.
#pragma once

#include "renderer/cpu/lanes/functions.h"
#include "renderer/prepare/records.h"

#define IN(type) const type &
#define INOUT(type) type &
#define CONSTANT static constexpr

// A Surface's members are set and read under the same features, which the compiler cannot tell.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace ff_shading {

struct mask {
    ints lanes;
};

struct whole;

struct real {
    floats lanes;
    real() = default;
    real(float value) : lanes(all(value)) {
    }
    explicit real(floats values) : lanes(values) {
    }
    explicit real(whole value);
};

struct whole {
    words lanes;
    whole(uint32_t value) : lanes((words)all_ints((int32_t)value)) {
    }
    explicit whole(words values) : lanes(values) {
    }
    explicit whole(real value) : lanes((words)truncated(value.lanes)) {
    }
};

inline real::real(whole value) : lanes(to_floats((ints)value.lanes)) {
}

struct vec3;
struct vec4;

struct vec2 {
    real x, y;
    vec2() = default;
    vec2(real first, real second) : x(first), y(second) {
    }
    vec2(ff_float2 v) : x(v.x), y(v.y) {
    }
    explicit vec2(real both) : x(both), y(both) {
    }
    explicit vec2(const vec3 &v);
    explicit vec2(const vec4 &v);
};

struct vec3 {
    real x, y, z;
    vec3() = default;
    vec3(real first, real second, real third) : x(first), y(second), z(third) {
    }
    vec3(const vec2 &v, real third) : x(v.x), y(v.y), z(third) {
    }
    vec3(ff_float3 v) : x(v.x), y(v.y), z(v.z) {
    }
    explicit vec3(real each) : x(each), y(each), z(each) {
    }
    explicit vec3(const vec4 &v);
};

struct vec4 {
    real x, y, z, w;
    vec4() = default;
    vec4(real first, real second, real third, real fourth)
        : x(first), y(second), z(third), w(fourth) {
    }
    vec4(const vec3 &v, real fourth) : x(v.x), y(v.y), z(v.z), w(fourth) {
    }
    vec4(ff_float4 v) : x(v.x), y(v.y), z(v.z), w(v.w) {
    }
    explicit vec4(real each) : x(each), y(each), z(each), w(each) {
    }
    explicit vec4(const floats (&values)[4])
        : x(values[0]), y(values[1]), z(values[2]), w(values[3]) {
    }
};

inline vec2::vec2(const vec3 &v) : x(v.x), y(v.y) {
}
inline vec2::vec2(const vec4 &v) : x(v.x), y(v.y) {
}
inline vec3::vec3(const vec4 &v) : x(v.x), y(v.y), z(v.z) {
}

// clang-format off
FF_INLINE mask operator&&(mask a, mask b) { return {a.lanes & b.lanes}; }
FF_INLINE mask operator||(mask a, mask b) { return {a.lanes | b.lanes}; }
FF_INLINE mask operator!(mask a) { return {~a.lanes}; }
FF_INLINE bool some(mask a) { return bits_of(a.lanes) != 0; }

#define WHOLE_OPERATOR(sign) \
    FF_INLINE whole operator sign(whole a, whole b) { return whole(a.lanes sign b.lanes); }
WHOLE_OPERATOR(&) WHOLE_OPERATOR(|) WHOLE_OPERATOR(^) WHOLE_OPERATOR(-) WHOLE_OPERATOR(<<) WHOLE_OPERATOR(>>)
FF_INLINE whole operator~(whole a) { return whole(~a.lanes); }

FF_INLINE whole bitCount(whole value) {
    words bits = value.lanes - (value.lanes >> 1 & 0x55555555);
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return whole(((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24);
}

#define REAL_OPERATOR(sign) \
    FF_INLINE real operator sign(real a, real b) { return real(a.lanes sign b.lanes); } \
    FF_INLINE void operator sign##=(real &a, real b) { a = a sign b; }
REAL_OPERATOR(+) REAL_OPERATOR(-) REAL_OPERATOR(*) REAL_OPERATOR(/)

#define COMPARISON(sign) FF_INLINE mask operator sign(real a, real b) { return {a.lanes sign b.lanes}; }
COMPARISON(<) COMPARISON(<=) COMPARISON(>) COMPARISON(>=) COMPARISON(==) COMPARISON(!=)

FF_INLINE real operator-(real a) { return real(-a.lanes); }
FF_INLINE real select(mask where, real a, real b) { return real(choose(where.lanes, a.lanes, b.lanes)); }
FF_INLINE real min(real a, real b) { return real(least(a.lanes, b.lanes)); }
FF_INLINE real max(real a, real b) { return real(most(a.lanes, b.lanes)); }
FF_INLINE real clamp(real a, real low, real high) { return min(max(a, low), high); }
FF_INLINE real abs(real a) { return real(magnitude(a.lanes)); }
FF_INLINE real floor(real a) { return real(floored(a.lanes)); }
FF_INLINE real fract(real a) { return a - floor(a); }
FF_INLINE real sqrt(real a) { return real(square_root(a.lanes)); }
FF_INLINE real inversesqrt(real a) { return 1 / sqrt(a); }
FF_INLINE real mix(real a, real b, real share) { return a + (b - a) * share; }
FF_INLINE real step(real edge, real a) { return real(only(a.lanes >= edge.lanes, all(1))); }
FF_INLINE real log2(real a) { return real(logarithm2(a.lanes)); }
FF_INLINE real exp2(real a) { return real(power_of_two(a.lanes)); }
FF_INLINE real exp(real a) { return exp2(a * 1.44269504F); }
FF_INLINE real pow(real a, real power) { return exp2(log2(a) * power); }
FF_INLINE real sin(real a) { return real(sine_of_turns(a.lanes * 0.159154943F)); }
FF_INLINE real cos(real a) { return real(sine_of_turns(a.lanes * 0.159154943F + 0.25F)); }
FF_INLINE real atan(real y, real x) { return real(half_turns_to(y.lanes, x.lanes) * 3.14159265F); }

FF_INLINE real smoothstep(float low, float high, real a) {
    real share = clamp((a - low) * (1 / (high - low)), 0, 1);
    return share * share * (3 - 2 * share);
}

// Each makes a vector of `term(component)`.
#define EACH_vec2(term, ...) vec2(term(x, __VA_ARGS__), term(y, __VA_ARGS__))
#define EACH_vec3(term, ...) vec3(term(x, __VA_ARGS__), term(y, __VA_ARGS__), term(z, __VA_ARGS__))
#define EACH_vec4(term, ...) \
    vec4(term(x, __VA_ARGS__), term(y, __VA_ARGS__), term(z, __VA_ARGS__), term(w, __VA_ARGS__))
#define OF_ONE(at, function) function(a.at)
#define OF_TWO(at, function) function(a.at, b.at)
#define SELECTED(at, where) select(where, a.at, b.at)

#define UNARY(type, function) \
    FF_INLINE type function(const type &a) { return EACH_##type(OF_ONE, function); }
#define BINARY(type, function) \
    FF_INLINE type function(const type &a, const type &b) { return EACH_##type(OF_TWO, function); } \
    FF_INLINE type function(const type &a, real b) { return function(a, type(b)); } \
    FF_INLINE type function(real a, const type &b) { return function(type(a), b); }
#define ASSIGNMENT(type, sign) \
    FF_INLINE void operator sign##=(type &a, const type &b) { a = a sign b; } \
    FF_INLINE void operator sign##=(type &a, real b) { a = a sign b; }

#define VECTOR_FUNCTIONS(type) \
    UNARY(type, operator-) UNARY(type, abs) UNARY(type, floor) UNARY(type, sqrt) UNARY(type, exp) \
    UNARY(type, cos) BINARY(type, operator+) BINARY(type, operator-) BINARY(type, operator*) \
    BINARY(type, min) BINARY(type, max) BINARY(type, pow) BINARY(type, step) \
    FF_INLINE type operator/(const type &a, const type &b) { return EACH_##type(OF_TWO, operator/); } \
    FF_INLINE type operator/(const type &a, real b) { return a * (1 / b); } \
    ASSIGNMENT(type, +) ASSIGNMENT(type, -) ASSIGNMENT(type, *) \
    FF_INLINE type select(mask where, const type &a, const type &b) { return EACH_##type(SELECTED, where); } \
    FF_INLINE type clamp(const type &a, real low, real high) { return min(max(a, low), high); } \
    FF_INLINE type mix(const type &a, const type &b, real share) { return a + (b - a) * share; }
VECTOR_FUNCTIONS(vec2) VECTOR_FUNCTIONS(vec3) VECTOR_FUNCTIONS(vec4)

FF_INLINE real dot(const vec2 &a, const vec2 &b) { return a.x * b.x + a.y * b.y; }
FF_INLINE real dot(const vec3 &a, const vec3 &b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FF_INLINE real dot(const vec4 &a, const vec4 &b) { return dot(vec3(a), vec3(b)) + a.w * b.w; }
FF_INLINE real length(const vec2 &a) { return sqrt(dot(a, a)); }
FF_INLINE real length(const vec3 &a) { return sqrt(dot(a, a)); }
// clang-format on

FF_INLINE vec3 cross(const vec3 &a, const vec3 &b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FF_INLINE vec3 reflect(const vec3 &incident, const vec3 &normal) {
    return incident - 2 * dot(normal, incident) * normal;
}

FF_INLINE vec3 refract(const vec3 &incident, const vec3 &normal, real ratio) {
    real cosine = dot(normal, incident);
    real squared = 1 - ratio * ratio * (1 - cosine * cosine);
    return select(squared < 0, vec3(0),
                  ratio * incident - (ratio * cosine + sqrt(squared)) * normal);
}

} // namespace ff_shading
