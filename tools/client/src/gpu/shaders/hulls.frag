// A ship: painted when near, an icon further out, and at last a dot.
// The atlas holds shade, team paint, a dark outline and coverage, or else a mod's image.

in vec2 v_at;
flat in vec4 v_colour;
flat in vec4 v_pose;
flat in vec4 v_look;
flat in int v_flags;
flat in int v_style;
flat in float v_grain;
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

// Each style bends the silhouette in its own way. Returns the point of the atlas to show at `at`.
vec2 bent(vec2 at) {
    float wing = abs(at.y);
    if (v_style == 1) return vec2(at.x - 0.62 * wing + 0.2, at.y);
    if (v_style == 2) return vec2(at.x + 0.5 * wing - 0.12, at.y * 1.15);
    if (v_style == 3) return at * vec2(1.2, 0.88);
    if (v_style == 4) return vec2(at.x - 0.3 * wing + 0.1, at.y * (0.85 + 0.42 * fract(at.x * 2.4)));
    if (v_style == 5) return at + 0.07 * vec2(sin(wing * 9.0), sign(at.y) * sin(at.x * 8.0) * min(wing * 4.0, 1.0));
    if (v_style == 6) return mix(at, (floor(at * 3.5) + 0.5) / 3.5, 0.75);
    if (v_style == 7) return vec2(at.x, at.y * (1.5 - 0.75 * abs(at.x)));
    return at;
}

// Each style has a metal of its own, and in alpha its markings, which have the faction's colour.
vec4 finish(vec2 at) {
    float wing = abs(at.y);
    if (v_style == 1) return vec4(0.2, 0.19, 0.21, step(0.68, fract((at.x + wing) * 1.9)));
    if (v_style == 2) return vec4(0.86, 0.85, 0.8, step(wing, 0.07));
    if (v_style == 3) return vec4(0.5, 0.42, 0.3, step(0.7, fract(at.x * 2.6)));
    if (v_style == 4) return vec4(0.12, 0.11, 0.13, step(abs(fract(at.x * 2.4 + wing * 1.5) - 0.5), 0.09));
    if (v_style == 5) return vec4(0.3, 0.34, 0.24, step(0.55, sin(at.x * 13.0) * cos(at.y * 13.0)));
    if (v_style == 6) return vec4(0.45, 0.33, 0.28, step(0.0, sin(at.x * 11.0) * sin(wing * 11.0)) * step(0.3, wing));
    if (v_style == 7) return vec4(0.62, 0.66, 0.68, step(0.7, fract(length(at) * 3.0)));
    return vec4(0.5, 0.54, 0.6, 0.0);
}

// A hull that has broken into plates. They glow at first, and fade as `life` runs out.
vec4 wreck(vec4 art, vec2 at, float life, float seed) {
    vec2 plates = at * 1.7 + 0.35 * sin(at.yx * 4.0 + seed * 50.0) + seed * 9.0;
    vec2 to_edge = 0.5 - abs(fract(plates) - 0.5);
    float crack = min(to_edge.x, to_edge.y), dice = fract(sin(dot(floor(plates), vec2(12.9, 7.7))) * 437.5);
    float heat = pow(life, 14.0) * below(crack, 0.05, 0.22);
    vec3 paint = mix(vec3(0.42), v_colour.rgb, 0.22) * (v_image > 0.0 ? 0.4 : art.r) + vec3(1.3, 0.55, 0.15) * heat;
    return vec4(paint, 1.0) * art.a * step(0.25, dice) * smoothstep(0.03, 0.09, crack) * min(life * 3.0, 0.9);
}

void main() {
    float size = v_look.x, icon = v_look.y, health = v_look.w, selected = flag(1);
    float veil = mix(1.0, 0.48 + 0.06 * sin(u_frame.z * 3.0 + v_at.x * 4.0), flag(16));
    vec2 local = vec2(dot(v_at, v_pose.xy), dot(v_at, vec2(-v_pose.y, v_pose.x)));
    // A mod's image is drawn as it was made.
    vec2 styled = v_image > 0.0 ? local : bent(local);
    vec2 in_atlas = (v_pose.zw + 0.5 + styled * 0.4) / u_frame.w;
    float in_cell = step(max(abs(styled.x), abs(styled.y)), 1.22), sharpness = 0.26 / u_frame.w;
    vec4 art = textureGrad(u_texture, in_atlas, dFdx(local) * sharpness, dFdy(local) * sharpness) * in_cell;
    if (flag(128) > 0.0) {
        colour = wreck(art, local, health, v_colour.a) * (1.0 - 0.6 * icon);
        return;
    }

    vec3 team = v_colour.rgb;
    vec4 metal = finish(styled);
    // Some factions' colours differ mostly in lightness, so a dark colour gets a dark metal.
    metal.rgb *= min(pow(dot(team, vec3(0.3, 0.59, 0.11)) / 0.62, 2.0), 1.1);
    float marked = max(art.g, metal.a * smoothstep(5.0, 11.0, size));
    vec3 paint = mix(mix(metal.rgb, team, mix(0.45, 0.14, smoothstep(7.0, 16.0, size))), team, marked) * art.r * 1.35;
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
    // In a distant crowd, the ships that are fighting are brighter than the others, and a ship
    // darkens as it is damaged. That picks out the fronts.
    float far = below(u_camera.z, 0.1, 0.3) * smoothstep(500.0, 4000.0, u_battle.y), flash = u_battle.x;
    float grain = mix(0.3, 1.0, v_grain * v_grain * v_grain);
    grain = mix(0.5 + 0.3 * v_grain, grain, v_look.z);
    vec3 distant = team * mix(1.0, (grain + 0.2 * flag(64)) * (0.6 + 0.4 * health), far);
    distant = mix(distant, vec3(1.0), 0.65 * selected);
    paint = mix(paint, distant, icon);
    paint = mix(paint, vec3(1.0, 0.95, 0.85), 0.42 * flag(8) * flash);
    float scaffold = 0.45 + 0.2 * sin(v_at.y * 14.0 - u_frame.z * 5.0);
    vec4 hull = vec4(paint, 1.0) * art.a * mix(1.0, scaffold, flag(4));

    vec2 plume = (local + vec2(0.95, 0.0)) / vec2(0.62 + 0.06 * sin(u_frame.z * 40.0), 0.2);
    float thrust = flag(2) * (1.0 - icon) * below(length(plume), 0.0, 1.0);
    // A selected ship's outline shines. A large one's is narrowed, to stay about as thick.
    float shine = selected * (1.0 - icon) * smoothstep(max(1.0 - 22.0 / size, 0.0), 1.0, art.b);
    vec3 light = mix(team, vec3(1.0), thrust) * thrust + vec3(0.5, 0.8, 0.6) * shine;
    colour = over(hull, vec4(light, art.b * 0.85));

    float bubble = length(v_at) / 1.4;
    float rim = smoothstep(0.6, 1.0, bubble) * below(bubble, 1.0, 0.08) * (0.6 + 0.4 * local.x / 1.4);
    colour.rgb += mix(team, vec3(1.0), 0.5) * rim * rim * 1.3 * flag(32) * flash;
    colour *= veil;

    if (size > 9.0 && health < 0.98) {
        colour = over(bar(-1.3, health, health < 0.35 ? vec3(1.0, 0.5, 0.2) : vec3(0.85, 0.95, 0.8)), colour);
    }
    if (size > 20.0 && v_colour.a < 0.98) {
        colour = over(bar(-1.3 - 3.4 / size, v_colour.a, vec3(0.4, 0.7, 1.0)), colour);
    }

    float speck = 0.85 * below(length(v_at), 0.15, 0.95);
    distant = mix(distant, vec3(1.0, 0.95, 0.85), 0.6 * flag(8) * flash);
    colour = mix(colour, vec4(distant, 0.92) * speck * veil, v_look.z);
}
