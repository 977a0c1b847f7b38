layout(location = 0) in vec4 a_path;   // The gun and the target, at the end of the step.
layout(location = 1) in vec4 a_facing; // How far each of them moves in the step, over 127.
layout(location = 2) in float a_radius;
layout(location = 3) in vec4 a_colour; // With how far it has flown by the end of the step.
layout(location = 4) in float a_shape;
layout(location = 5) in vec2 a_state;  // How far it had flown at the start, and a number of its own.

out vec2 v_at; // In points from the gun, with x towards the target.
flat out vec4 v_colour; // With its own number in place of alpha.
flat out vec4 v_look;   // The length of its path, how far it has flown, its width, and its bend.
flat out int v_shape;

// From far away, a path is stretched to this many points, so that its direction can be seen.
const float MIN_LENGTH = 28.0;

void main() {
    v_shape = int(a_shape + 0.5);
    float phase = min(u_camera.w, 1.0), seed = a_state.y / 255.0;
    vec4 ends = a_path - a_facing * 127.0 * (1.0 - phase);
    vec2 start = on_screen(ends.xy), span = on_screen(ends.zw) - start + vec2(1e-3, 0.0);
    vec2 along = normalize(span), aside = vec2(-along.y, along.x);
    float whole = max(length(span), min(MIN_LENGTH * (0.7 + 0.6 * seed), 4.0 * length(span)));
    start -= along * (whole - length(span)) * 0.35;

    float bend = 0.0;
    if (v_shape == 3) bend = -(0.17 + 0.1 * seed) * whole * aside.y;
    if (v_shape == 4) bend = (seed - 0.5) * 0.3 * whole;
    float flown = v_shape == 2 ? whole : whole * mix(a_state.x / 255.0, a_colour.a, phase);
    float width = max(a_radius * u_camera.z, 0.52 + 0.08 * a_radius);

    float margin = 5.0 * width + 1.5;
    vec2 unit = corner(gl_VertexID) * 0.5 + 0.5;
    v_at = mix(vec2(0.0, min(bend, 0.0)) - margin, vec2(flown, max(bend, 0.0)) + margin, unit);
    v_colour = vec4(a_colour.rgb, seed);
    v_look = vec4(whole, flown, width, bend);
    gl_Position = clip(start + along * v_at.x + aside * v_at.y);
}
