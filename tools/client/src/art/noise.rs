//! Noise, for nebulae, planets and fire.

use egui::emath::lerp;

pub(crate) const NOISE_SIDE: usize = 512;

/// Hashes `seed` to a pseudo-random number from 0 to 1.
pub(crate) fn hash_to_unit(seed: u32) -> f32 {
    let stir = |bits: u32| (bits ^ (bits >> 15)).wrapping_mul(0x9e37_79b1);
    (stir(stir(stir(seed.wrapping_add(1)))) >> 8) as f32 / (1 << 24) as f32
}

pub(crate) fn seed_of(name: &str) -> u32 {
    name.bytes().fold(7, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()))
}

/// Generates a tiling texture with independent fractal noise in each of its four channels.
pub(crate) fn noise() -> Vec<[u8; 4]> {
    let mut sums = vec![[0.5_f32; 4]; NOISE_SIDE * NOISE_SIDE];
    for octave in 0..7 {
        let (cells, weight) = (4_usize << octave, 0.6 * 0.56_f32.powi(octave));
        let knot = |place: usize| {
            [0, 1, 2, 3].map(|field| hash_to_unit((place * 4 + field + (cells << 20)) as u32) - 0.5)
        };
        let knots: Vec<_> = (0..cells * cells).map(knot).collect();
        let between = |pixel: usize| {
            let (cell, share) = (pixel * cells / NOISE_SIDE, pixel * cells % NOISE_SIDE);
            let share = share as f32 / NOISE_SIDE as f32;
            (cell, (cell + 1) % cells, share * share * (3.0 - 2.0 * share))
        };
        for (pixel, sum) in sums.iter_mut().enumerate() {
            let (left, right, across) = between(pixel % NOISE_SIDE);
            let (top, bottom, down) = between(pixel / NOISE_SIDE);
            for (field, sum) in sum.iter_mut().enumerate() {
                let row = |y: usize| {
                    lerp(knots[y * cells + left][field]..=knots[y * cells + right][field], across)
                };
                *sum += weight * lerp(row(top)..=row(bottom), down);
            }
        }
    }
    sums.into_iter().map(|sum| sum.map(|value| (value * 255.0) as u8)).collect()
}
