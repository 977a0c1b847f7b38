// A nebula, two depths of stars, and the planet. The texture holds four fields of noise.

in vec2 v_at;
out vec4 colour;

const vec3 SUN = vec3(-0.66, -0.53, 0.53);

vec3 hue(float turn) {
    return 0.5 + 0.5 * cos(6.2832 * (turn + vec3(0.0, 0.33, 0.67)));
}

// One star in each cell, and most of them too faint to see.
vec3 stars(vec2 at, float cell) {
    vec3 dice = fract(floor(at / cell).xyx * vec3(0.1373, 0.1129, 0.0971) + u_seed.xyz);
    dice = fract((dice + dot(dice, dice.zxy + 27.31)) * dice.yzx * 91.7);
    vec2 gap = (fract(at / cell) - 0.1 - 0.8 * dice.xy) * cell;
    float bright = dice.z * dice.z * dice.z;
    float light = bright * below(dot(gap, gap), 0.0, 1.0 + 1.6 * bright);
    return light * mix(vec3(0.7, 0.8, 1.0), vec3(1.0, 0.9, 0.75), dice.x);
}

void main() {
    vec4 cloud = texture(u_texture, (v_at + u_camera.xy * 0.015) / 2300.0 + u_seed.xy);
    vec3 sky = vec3(0.012, 0.016, 0.034);
    sky += mix(vec3(0.03, 0.07, 0.16), vec3(0.02, 0.11, 0.13), u_seed.z) * smoothstep(0.4, 0.9, cloud.r);
    sky += vec3(0.11, 0.035, 0.13) * smoothstep(0.45, 0.95, cloud.g) * (0.4 + cloud.b);
    sky += 0.45 * stars(v_at + u_camera.xy * 0.02, 23.0) + stars(v_at + u_camera.xy * 0.05, 71.0);
    float cover = 1.0 - u_planet.w;
    sky *= cover;

    vec2 disc = (v_at - u_planet.xy) / max(u_planet.z, 1.0);
    float out_by = length(disc) - 1.0;
    if (u_planet.z > 0.0 && out_by < 0.2) {
        vec3 normal = vec3(disc, sqrt(max(1.0 - dot(disc, disc), 0.0)));
        vec2 map = disc / (1.0 + normal.z) * 0.55 + u_seed.zw;
        // Some are banded, as gas giants are.
        map *= u_seed.y > 0.7 ? vec2(0.4, 3.5) : vec2(1.4);
        float height = texture(u_texture, map + vec2(u_frame.z / 1800.0, 0.0)).r;
        float haze = texture(u_texture, map * vec2(1.0, 1.9) + vec2(u_frame.z / 900.0, 0.0)).a;
        vec3 low = mix(vec3(0.10, 0.20, 0.36), hue(u_seed.x) * 0.36, 0.3);
        vec3 high = mix(vec3(0.46, 0.40, 0.30), hue(u_seed.x + 0.4) * 0.5, 0.25) * (0.4 + height);
        vec3 ground = mix(low * (0.6 + height), high, smoothstep(0.5, 0.56, height));
        ground = mix(ground, vec3(0.66), 0.6 * smoothstep(0.52, 0.85, haze));
        vec3 air = mix(vec3(0.25, 0.5, 0.9), hue(u_seed.x), 0.25);
        float day = smoothstep(-0.2, 0.9, dot(normal, SUN));
        float rim = 1.0 - normal.z;
        // It is kept dim, and dimmer behind a crowd, so that ships stand out against it.
        vec3 face = (ground * mix(0.62, 0.4, smoothstep(150.0, 500.0, u_battle.y)) + air * rim * rim * rim * 0.7) * (0.05 + day);
        float halo = below(out_by, -0.04, 0.13) * smoothstep(-0.6, 0.8, dot(disc, SUN.xy));
        float inside = below(out_by * u_planet.z, -1.0, 1.5);
        sky = mix(sky + air * halo * halo * 0.6, face, inside);
        cover = max(cover, inside);
    }
    colour = vec4(sky, cover);
}
