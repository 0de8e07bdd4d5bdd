// A number from 0 to 1 that differs for each pixel of a 4 x 4 block, most between neighbours.
float pattern_at(ivec2 pixel) {
    int odd = pixel.x ^ pixel.y;
    return (float((odd & 1) * 8 + (pixel.y & 1) * 4 + (odd & 2) + (pixel.y & 2) / 2) + 0.5) / 16.0;
}

// Counted in the whole picture, so that tiles join.
float pattern_in_picture() {
    return pattern_at(ivec2(gl_FragCoord.xy + round(VIEW.window.zw / VIEW.window.xy)));
}
