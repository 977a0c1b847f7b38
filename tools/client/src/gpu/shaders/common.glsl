// What every shader starts with. Lengths on the screen are in points from its middle, y down.

uniform vec4 u_camera; // The world point in the middle, the zoom, and the phase of the step.
uniform vec4 u_frame;  // Half the size of the view, the time, and the atlas's cells across.
uniform vec4 u_planet; // Its centre, its radius, and 1 if a mod's backdrop is drawn behind it.
uniform vec4 u_seed;
uniform vec4 u_battle; // How bright the flash of a hit still is, and the number of ships.
uniform sampler2D u_texture;

vec2 corner(int vertex) {
    return vec2(float(vertex & 1), float(vertex >> 1)) * 2.0 - 1.0;
}

vec2 on_screen(vec2 world) {
    return (world - u_camera.xy) * u_camera.z;
}

vec4 clip(vec2 screen) {
    return vec4(screen / u_frame.xy * vec2(1.0, -1.0), 0.0, 1.0);
}

// 1 below `edge`, and 0 from `soft` above it.
float below(float value, float edge, float soft) {
    return 1.0 - smoothstep(edge, edge + soft, value);
}
