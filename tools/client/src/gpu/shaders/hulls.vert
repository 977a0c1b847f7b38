layout(location = 0) in vec4 a_path;
layout(location = 1) in vec4 a_facing;
layout(location = 2) in float a_radius;
layout(location = 3) in vec4 a_colour;
layout(location = 4) in float a_shape;
layout(location = 5) in vec2 a_state;

out vec2 v_at; // In units of the hull's size, not turned.
flat out vec4 v_colour;
flat out vec4 v_pose;  // Its facing, and its cell of the atlas.
flat out vec4 v_look;  // Its size in points, how much of an icon it is, how much of a dot, and its hull.
flat out int v_flags;
flat out int v_style;
flat out float v_grain;
flat out float v_image; // If its cell holds a mod's image: the cell's side in pixels. Otherwise 0.

void main() {
    float true_size = a_radius * u_camera.z * 1.3;
    float icon_size = 0.6 + 1.15 * min(sqrt(a_radius), 12.0) * (a_radius < 30.0 ? clamp(u_camera.z * 3.0, 0.62, 1.0) : 1.0);
    float size = max(true_size, icon_size);
    float icon = below(true_size, 0.6 * icon_size, 0.7 * icon_size);
    float dot_share = below(true_size, 0.72, 0.3) * below(a_radius, 30.0, 1.0);
    size = mix(size, clamp(0.7 + true_size, 1.0, 1.4), dot_share);

    vec2 facing = mix(a_facing.xy, a_facing.zw, min(u_camera.w, 1.0)) + vec2(1e-4, 0.0);
    int shape = int(a_shape + 0.5), across = int(u_frame.w + 0.5);
    vec2 cell = vec2((shape & 1023) % across, (shape & 1023) / across);
    v_style = shape >> 12;
    v_grain = float((shape >> 10) & 3) / 3.0;
    float side = float(textureSize(u_texture, 0).x) / u_frame.w;
    v_image = texelFetch(u_texture, ivec2(cell * side + 0.5), 0).b > 0.0 ? side : 0.0;
    v_colour = a_colour;
    v_pose = vec4(normalize(facing), cell);
    v_look = vec4(size, icon, dot_share, a_state.x / 255.0);
    v_flags = int(a_state.y);
    v_at = corner(gl_VertexID) * 1.6;
    gl_Position = clip(on_screen(mix(a_path.xy, a_path.zw, u_camera.w)) + v_at * size);
}
