// A shot in flight. Each has its faction's colour and a white-hot head, and leaves a line back to
// its gun, so that a still picture shows who is firing on whom.

in vec2 v_at;
flat in vec4 v_colour;
flat in vec4 v_look;
flat in int v_shape;
out vec4 colour;

float bell(float x) {
    return exp(-x * x);
}

// How far the path is from the straight line, at some distance along it.
float curve(float x) {
    float share = clamp(x / v_look.x, 0.0, 1.0);
    return 4.0 * v_look.w * share * (1.0 - share);
}

void main() {
    float whole = v_look.x, flown = v_look.y, width = v_look.z, seed = v_colour.a;
    float slope = 4.0 * v_look.w * (1.0 - 2.0 * v_at.x / whole) / whole;
    float aside = (v_at.y - curve(v_at.x)) * inversesqrt(1.0 + slope * slope) / width;
    float behind = flown - v_at.x;
    float on_path = smoothstep(-width, width, behind) * smoothstep(0.0, 2.0 * width, v_at.x);
    float to_head = length(v_at - vec2(flown, curve(flown))) / width;
    float to_gun = length(v_at) / width;
    float zoom = max(u_camera.z, 0.22);

    // The light in the faction's colour, the white light, and the smoke.
    float tinted, white, smoke = 0.0;
    if (v_shape == 0) {
        float streak = on_path * exp(-max(behind, 0.0) / (60.0 * zoom));
        float dashes = mix(1.0, 0.55 + 0.45 * cos(behind / (4.5 * zoom)), smoothstep(0.3, 0.6, zoom));
        tinted = bell(aside / 1.2) * (1.5 * streak * dashes + 0.13 * on_path);
        white = 0.7 * bell(aside) * streak * streak * dashes;
    } else if (v_shape == 1) {
        float tail = on_path * exp(-max(behind, 0.0) / (38.0 * zoom));
        tinted = bell(aside / (0.5 + 1.3 * tail)) * (1.3 * tail + 0.15 * on_path) + bell(to_head / 2.5);
        white = bell(to_head / 1.2) + 0.5 * bell(aside / 0.8) * tail * tail;
    } else if (v_shape == 2) {
        float pulse = 0.85 + 0.15 * sin(u_frame.z * 50.0 + seed * 40.0 - v_at.x * 0.12);
        float core = max(0.24, 0.5 / width);
        tinted = on_path * pulse * (0.8 * bell(aside / (2.0 * core)) + 0.2 * bell(aside / 2.0));
        tinted += 0.8 * bell(to_head / 2.4) + 0.6 * bell(to_gun / 1.6);
        white = 0.62 * on_path * pulse * bell(aside / core) + 0.8 * bell(to_head / 1.1);
    } else if (v_shape == 3) {
        float trail = on_path * exp(-max(behind, 0.0) / (0.4 * whole));
        float dots = mix(1.0, 0.5 + 0.5 * cos(v_at.x / (2.2 * zoom)), smoothstep(0.25, 0.5, zoom));
        tinted = bell(aside) * (1.1 * trail + 0.12 * on_path) * dots + 1.1 * bell(to_head / 2.9);
        white = bell(to_head / 1.6);
    } else {
        float age = max(behind, 0.0) / whole, flame = on_path * exp(-max(behind, 0.0) / (26.0 * zoom));
        float puffs = textureLod(u_texture, vec2(v_at.x / (900.0 * zoom), aside * 0.02) + seed, 0.0).b;
        smoke = on_path * bell(aside / (0.5 + 2.0 * age)) * exp(-2.6 * age) * (0.2 + 0.9 * puffs);
        tinted = 1.3 * bell(aside / 0.9) * flame + 0.8 * bell(to_head / 1.7);
        white = bell(aside / 0.5) * flame + bell(to_head / 0.8);
    }
    // The flash at the gun fades as the shot leaves.
    if (v_shape != 2) tinted += 0.8 * bell(to_gun / 2.6) * below(flown / whole, 0.0, 0.35);
    white *= mix(0.35, 1.0, smoothstep(0.05, 0.35, u_camera.z));

    // A shot partly covers what is behind it, so that crossing fire does not add up to white.
    vec3 light = v_colour.rgb * min(tinted, 1.15) + white + mix(v_colour.rgb, vec3(0.8), 0.45) * smoke;
    colour = vec4(light, min(0.8 * tinted + 0.6 * smoke, 0.95));
}
