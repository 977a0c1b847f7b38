out vec2 v_at;

void main() {
    v_at = corner(gl_VertexID) * u_frame.xy;
    gl_Position = clip(v_at);
}
