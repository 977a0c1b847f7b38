// Everything that is light. With an alpha of zero, a colour adds to what is behind it.

in vec2 v_at;
flat in vec4 v_colour;
flat in vec3 v_look;
flat in int v_shape;
out vec4 colour;

vec4 shot(vec3 tint) {
    float light = below(length(v_at), 0.0, 1.0) * (0.75 + 0.6 * v_at.x);
    return vec4(mix(tint, vec3(1.0), light * 0.8) * light * 1.7, 0.0);
}

vec4 beam(vec3 tint) {
    float ripple = 0.7 + 0.3 * sin(v_at.x * v_look.x * 0.35 + u_frame.z * 14.0);
    return vec4(tint * below(abs(v_at.y), 0.0, 0.7 + 0.3 * v_at.x) * ripple * 0.55, 0.0);
}

vec4 forcefield(vec3 tint, float charge) {
    float r = length(v_at), r4 = r * r * r * r;
    float shimmer = textureLod(u_texture, v_at * 0.4 + u_frame.z * 0.03, 0.0).b;
    float light = (0.04 + 0.5 * r4 * r4 * r4 * shimmer + 0.1 * r4) * below(r, 1.0 - 1.5 / v_look.x, 1.5 / v_look.x);
    return vec4(tint * light * (0.3 + 0.7 * charge), 0.0);
}

vec4 wormhole(vec3 tint) {
    float r = length(v_at), twist = 5.0 * (1.0 - r) + u_frame.z * 0.6;
    vec2 turned = mat2(cos(twist), sin(twist), -sin(twist), cos(twist)) * v_at;
    float arms = smoothstep(0.3, 0.8, textureLod(u_texture, turned * 0.22 + v_look.z, 0.0).g);
    float disc = below(r, 0.3, 0.7) * smoothstep(0.16, 0.34, r);
    float lip = below(abs(r - 0.3), 0.0, 0.07);
    vec3 light = tint * disc * (0.3 + 1.1 * arms) + vec3(0.8, 0.85, 1.0) * lip * 0.55;
    return vec4(light, below(r, 0.25, 0.3));
}

vec4 explosion(vec3 tint, float life) {
    float r = length(v_at), grown = 1.0 - life * life * life;
    float rough = textureLod(u_texture, v_at * 0.3 + v_look.z, 0.0).b;
    float fire = below(r + 0.7 * (rough - 0.5), 0.0, 0.15 + 0.6 * grown) * life;
    float wave = below(abs(r - 0.92 * grown), 0.0, 0.07) * life * life;
    vec3 flame = mix(vec3(1.0, 0.35, 0.08), vec3(1.0, 0.95, 0.8), fire * fire);
    return vec4(flame * fire * 1.8 + tint * wave * 0.6, 0.0);
}

vec4 warp(vec3 tint, float life) {
    float r = length(v_at);
    float light = below(abs(r - 0.85 * life), 0.0, 0.15) * 0.5 + below(r, 0.0, 0.5) * life;
    return vec4(mix(tint, vec3(1.0), 0.4) * light * life, 0.0);
}

void main() {
    if (v_shape == 0) colour = shot(v_colour.rgb);
    else if (v_shape == 1) colour = beam(v_colour.rgb);
    else if (v_shape == 2) colour = forcefield(v_colour.rgb, v_colour.a);
    else if (v_shape == 3) colour = wormhole(v_colour.rgb);
    else if (v_shape == 4) colour = explosion(v_colour.rgb, v_colour.a);
    else colour = warp(v_colour.rgb, v_colour.a);
}
