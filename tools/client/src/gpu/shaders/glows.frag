// Everything that is light. With an alpha of zero, a colour adds to what is behind it.

in vec2 v_at;
flat in vec4 v_colour;
flat in vec4 v_look;
flat in int v_shape;
out vec4 colour;

// A faint cone, with ripples that run back to the ship that holds.
vec4 tractor(vec3 tint) {
    float spread = 0.2 + 0.8 * (0.5 + 0.5 * v_at.x), across = abs(v_at.y) / spread;
    float ripple = sin((v_at.x * v_look.x + across * across * v_look.y * 0.5) * 0.7 + u_frame.z * 12.0);
    float light = below(across, 0.6, 0.4) * (0.04 + 0.15 * smoothstep(0.3, 1.0, ripple));
    return vec4(mix(tint, vec3(0.7, 1.0, 0.85), 0.3), 0.3) * light * min(0.25 + 1.3 * u_camera.z, 1.0);
}

vec4 forcefield(vec3 tint, float charge) {
    float r = length(v_at), r4 = r * r * r * r;
    float shimmer = textureLod(u_texture, v_at * 0.4 + u_frame.z * 0.03, 0.0).b;
    float light = (0.04 + 0.5 * r4 * r4 * r4 * shimmer + 0.1 * r4) * below(r, 1.0 - 1.5 / v_look.x, 1.5 / v_look.x);
    float flash = v_look.w * r4 * r4 * 1.3;
    return vec4((tint * (0.3 + 0.7 * charge) + mix(tint, vec3(1.0), 0.5) * flash) * light, 0.0);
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
    // The fire's edge has the colour of the ship, so that it shows whose ship has died.
    vec3 flame = mix(mix(vec3(1.0, 0.5, 0.15), tint, 0.7), vec3(1.0, 0.92, 0.7), smoothstep(0.15, 0.7, fire));
    float rays = textureLod(u_texture, normalize(v_at + 1e-4) * 0.9 + v_look.z, 0.0).a;
    float sparks = smoothstep(0.6, 0.72, rays) * below(abs(r - grown * (0.2 + rays * 0.8)), 0.0, 0.13) * life;
    float flash = below(r, 0.0, 0.35) * smoothstep(0.75, 1.0, life);
    return vec4(flame * fire * 1.5 + tint * wave * 0.6 + vec3(1.0, 0.8, 0.5) * sparks + flash, 0.6 * fire);
}

// A shell's burst. Its ring grows to the radius of the splash.
vec4 blast(vec3 tint, float life) {
    float r = length(v_at), grown = 0.95 - 0.75 * life * life;
    float ring = below(abs(r - grown), 0.0, 0.05 + 0.6 / v_look.x) * 0.5 + below(r, grown - 0.1, 0.1) * r * 0.2;
    return vec4(tint * ring + mix(tint, vec3(1.0), 0.7) * below(r, 0.0, 0.35) * life, 0.3 * ring) * life;
}

vec4 glare(vec3 tint, float strength) {
    float light = exp(-6.0 * dot(v_at, v_at)) * below(length(v_at), 0.7, 0.3) * strength;
    // Where both sides fire, their colours add up to grey. That is drawn as the colour of fire.
    float chroma = max(tint.r, max(tint.g, tint.b)) - min(tint.r, min(tint.g, tint.b));
    return vec4(mix(vec3(0.6, 0.46, 0.2), tint, smoothstep(0.15, 0.55, chroma)), 0.15) * light * 0.24;
}

vec4 warp(vec3 tint, float life) {
    float r = length(v_at);
    float light = below(abs(r - 0.85 * life), 0.0, 0.15) * 0.5 + below(r, 0.0, 0.5) * life;
    return vec4(mix(tint, vec3(1.0), 0.4) * light * life, 0.0);
}

void main() {
    if (v_shape == 0) colour = tractor(v_colour.rgb);
    else if (v_shape == 1) colour = forcefield(v_colour.rgb, v_colour.a);
    else if (v_shape == 2) colour = wormhole(v_colour.rgb);
    else if (v_shape == 3) colour = explosion(v_colour.rgb, v_colour.a);
    else if (v_shape == 4) colour = warp(v_colour.rgb, v_colour.a);
    else if (v_shape == 5) colour = blast(v_colour.rgb, v_colour.a);
    else colour = glare(v_colour.rgb, v_colour.a);
}
