layout(location = 0) in vec4 a_path;
layout(location = 1) in vec4 a_facing;
layout(location = 2) in float a_radius;
layout(location = 3) in vec4 a_colour;
layout(location = 4) in float a_shape;
layout(location = 5) in vec2 a_state;

out vec2 v_at; // From -1 to 1, with x along the way that it points.
flat out vec4 v_colour; // With its life in place of alpha.
flat out vec4 v_look;   // Half its length in points, half its width, a number of its own, and its flash.
flat out int v_shape;

void main() {
    v_shape = int(a_shape + 0.5);
    vec2 centre = mix(a_path.xy, a_path.zw, u_camera.w), along = vec2(1.0, 0.0);
    // An explosion stays large enough to be seen from any distance.
    vec2 size = vec2(max(a_radius * u_camera.z, v_shape == 3 ? 6.0 : 2.0));
    if (v_shape == 0) {
        vec4 ends = a_path - a_facing * 127.0 * (1.0 - min(u_camera.w, 1.0));
        vec2 span = ends.zw - ends.xy + vec2(1e-3, 0.0);
        centre = ends.xy + span / 2.0;
        along = normalize(span);
        size = vec2(length(span) * u_camera.z / 2.0, 0.85 * size.y);
    }
    v_at = corner(gl_VertexID);
    v_colour = vec4(a_colour.rgb, a_state.x / 255.0);
    float flash = (int(a_state.y) & 32) != 0 ? u_battle.x : 0.0;
    v_look = vec4(size, fract(a_path.z * 0.137 + a_path.w * 0.071), flash);
    vec2 offset = along * v_at.x * size.x + vec2(-along.y, along.x) * v_at.y * size.y;
    gl_Position = clip(on_screen(centre) + offset);
}
