// A ship: painted when near, an icon further out, and at last a faint dot that adds up to density.
// The atlas holds shade, team paint, a dark outline and coverage, or else a mod's image.

in vec2 v_at;
flat in vec4 v_colour;
flat in vec4 v_pose;
flat in vec4 v_look;
flat in int v_flags;
flat in float v_image;
out vec4 colour;

float flag(int bit) {
    return (v_flags & bit) != 0 ? 1.0 : 0.0;
}

vec4 over(vec4 top, vec4 bottom) {
    return top + bottom * (1.0 - top.a);
}

vec4 bar(float y, float share, vec3 paint) {
    float is_on = step(abs(v_at.y - y) * v_look.x, 1.2) * step(abs(v_at.x), 0.9);
    return is_on * (v_at.x < share * 1.8 - 0.9 ? vec4(paint, 1.0) : vec4(0.1, 0.1, 0.12, 0.8));
}

void main() {
    float size = v_look.x, icon = v_look.y, health = v_look.w, selected = flag(1);
    float veil = mix(1.0, 0.48 + 0.06 * sin(u_frame.z * 3.0 + v_at.x * 4.0), flag(16));
    vec2 local = vec2(dot(v_at, v_pose.xy), dot(v_at, vec2(-v_pose.y, v_pose.x)));
    vec2 in_atlas = (v_pose.zw + 0.5 + local * 0.4) / u_frame.w;
    float in_cell = step(max(abs(local.x), abs(local.y)), 1.22);
    vec4 art = texture(u_texture, in_atlas, -0.6) * in_cell;

    vec3 team = v_colour.rgb;
    vec3 paint = mix(mix(vec3(0.5, 0.54, 0.6), team, size > 14.0 ? 0.16 : 0.4), team, art.g) * art.r * 1.35;
    paint += 0.5 * smoothstep(0.85, 1.0, art.r);
    if (v_image > 0.0) {
        // The image keeps its colours, so its faction shows as a rim, cut from a blurred copy of it.
        float blur = clamp(log2(v_image * 0.4 / size) + 1.6, 1.6, 3.5);
        float halo = textureLod(u_texture, in_atlas, blur).a * in_cell;
        float cover = max(art.a, smoothstep(0.04, 0.3, halo));
        vec3 own = art.rgb * mix(vec3(1.0), team, size > 14.0 ? 0.15 : 0.5);
        paint = (own + mix(team, vec3(1.0), 0.65 * selected) * (cover - art.a)) / max(cover, 0.004);
        art = vec4(0.0, 0.0, min(halo * 3.0, 1.0), cover);
    }
    paint = mix(paint, mix(team, vec3(1.0), 0.65 * selected), icon);
    paint = mix(paint, vec3(1.0), 0.5 * flag(8) * max(1.0 - u_camera.w, 0.0));
    float scaffold = 0.45 + 0.2 * sin(v_at.y * 14.0 - u_frame.z * 5.0);
    vec4 hull = vec4(paint, 1.0) * art.a * mix(1.0, scaffold, flag(4));

    vec2 plume = (local + vec2(0.95, 0.0)) / vec2(0.62 + 0.06 * sin(u_frame.z * 40.0), 0.2);
    float thrust = flag(2) * (1.0 - icon) * below(length(plume), 0.0, 1.0);
    // A selected ship's outline shines. A large one's is narrowed, to stay about as thick.
    float shine = selected * (1.0 - icon) * smoothstep(max(1.0 - 22.0 / size, 0.0), 1.0, art.b);
    vec3 light = mix(team, vec3(1.0), thrust) * thrust + vec3(0.5, 0.8, 0.6) * shine;
    colour = over(hull, vec4(light, art.b * 0.6));

    colour *= veil;

    if (size > 9.0 && health < 0.98) {
        colour = over(bar(-1.3, health, health < 0.35 ? vec3(1.0, 0.5, 0.2) : vec3(0.85, 0.95, 0.8)), colour);
    }
    if (size > 20.0 && v_colour.a < 0.98) {
        colour = over(bar(-1.3 - 3.4 / size, v_colour.a, vec3(0.4, 0.7, 1.0)), colour);
    }

    float speck = 0.4 * below(length(v_at), 0.2, 1.3);
    colour = mix(colour, vec4(mix(team, vec3(1.0), 0.65 * selected), 0.86) * speck * veil, v_look.z);
}
