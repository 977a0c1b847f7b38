//! Fixed-point numbers saturate, are symmetric about zero, and stay close to exact results.

use std::f64::consts::TAU;

use phalanx_engine::math::{Angle, Fx, Vec2};
use proptest::prelude::*;

/// Numbers of every size, and the extremes.
fn number() -> impl Strategy<Value = Fx> {
    let scaled = (-i32::MAX.., 0..32).prop_map(|(bits, shift)| bits >> shift);
    let edges = prop::sample::select(vec![0, 1, -1, i32::MAX, -i32::MAX]);
    prop_oneof![3 => scaled, 1 => edges].prop_map(Fx::from_bits)
}

#[test]
fn arithmetic_saturates_alike_at_both_ends() {
    for end in [Fx::MAX, -Fx::MAX] {
        assert_eq!([end + end, end - -end, end * Fx::MAX, end * 2, end / Fx::EPSILON], [end; 5]);
    }
    assert_eq!([Fx::int(i32::MAX), Fx::int(i32::MIN)], [Fx::MAX, -Fx::MAX]);
    let lowest = Fx::from_bits(i32::MIN);
    assert_eq!([-lowest, lowest.abs(), lowest / -1, lowest * lowest], [Fx::MAX; 4]);
}

#[test]
fn floats_out_of_range_are_refused_alike_at_both_ends() {
    for value in [f64::NAN, f64::INFINITY, 1e300, 524_288.0] {
        assert_eq!([Fx::from_f64(value), Fx::from_f64(-value)], [None; 2]);
    }
    assert_eq!(Fx::from_f64(-Fx::MAX.to_f64()), Some(-Fx::MAX));
}

#[test]
fn the_lowest_bit_pattern_overflows_nothing() {
    let corner = Vec2::new(Fx::from_bits(i32::MIN), Fx::from_bits(i32::MIN));
    assert_eq!((corner.length(), corner.dot(corner)), (Fx::MAX, i64::MAX));
    assert_eq!(Angle::of(corner), Angle(40_960));
    assert!((corner.with_length(corner.x).x.to_f64() - 370_727.0).abs() < 400.0);
}

#[test]
fn every_angle_points_where_floats_say_and_comes_back() {
    for angle in (0..=u16::MAX).map(Angle) {
        let (sine, cosine) = (f64::from(angle.0) / 65_536.0 * TAU).sin_cos();
        let point = angle.at(Fx::int(100_000));
        assert!((point.x.to_f64() - cosine * 1e5).hypot(point.y.to_f64() - sine * 1e5) < 0.5);
        assert_eq!((angle + Angle::HALF).at(Fx::int(100_000)), -point);
        assert!(((Angle::of(point) - angle).0 as i16).abs() <= 1, "{angle:?}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(4000))]

    #[test]
    fn arithmetic_is_mirrored(a in number(), b in number(), n: i32) {
        prop_assert_eq!([-a + -b, -a - -b, -a * b, -a * n], [-(a + b), -(a - b), -(a * b), -(a * n)]);
        prop_assert_eq!((-a).trunc(), -a.trunc());
        prop_assert_eq!(f64::from(a.round()), a.to_f64().round());
        if b != Fx::ZERO && n != 0 {
            prop_assert_eq!([-a / b, a / -b, -a / n], [-(a / b), -(a / b), -(a / n)]);
        }
    }

    #[test]
    fn with_length_is_close_and_mirrored(x in number(), y in number(), length in number()) {
        let scaled = Vec2::new(x, y).with_length(length);
        let factor = length.to_f64() / x.to_f64().hypot(y.to_f64()).max(1e-9);
        for (got, part) in [(scaled.x, x), (scaled.y, y)] {
            let allowed = length.abs().to_f64() / 1000.0 + Fx::EPSILON.to_f64();
            prop_assert!((got.to_f64() - part.to_f64() * factor).abs() <= allowed);
        }
        prop_assert_eq!(Vec2::new(-x, y).with_length(length), Vec2::new(-scaled.x, scaled.y));
        prop_assert_eq!(Vec2::new(y, x).with_length(length), Vec2::new(scaled.y, scaled.x));
        prop_assert_eq!(Vec2::new(x, y).with_length(-length), -scaled);
    }

    #[test]
    fn the_angle_of_a_vector_is_close_and_mirrored(x in number(), y in number()) {
        let angle = Angle::of(Vec2::new(x, y));
        let exact = (y.to_f64().atan2(x.to_f64()) / TAU * 65_536.0).round() as i32;
        prop_assert!(((angle - Angle(exact as u16)).0 as i16).abs() <= 1);
        prop_assert_eq!(Angle::of(Vec2::new(x, -y)), Angle(0) - angle);
    }
}
