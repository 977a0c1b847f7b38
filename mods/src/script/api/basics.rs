//! Numbers, points, time, chance and the log.

use phalanx_engine::math::{Angle, Fx, Vec2};
use phalanx_sim::TICKS_PER_SECOND;
use phalanx_sim::limits::MAX_COORDINATE;

use super::function::{Function, format_value, function, ship_type};
use super::lists::items;
use crate::script::args::{Args, Outcome, give};
use crate::script::call::Call;
use crate::script::hooks::{ANYWHERE, IN_PLAY, PLAN, SYNCED};
use crate::script::meter::{self, charge};
use crate::script::thing::Thing;

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    function("log(value)", ANYWHERE, "Writes a line to this peer's log, with the step and the faction. It is not synced.", log),
    function("min(a, b)", ANYWHERE, "The smaller number.", |_, args| give(args.get::<i64>(0)?.min(args.get(1)?))),
    function("max(a, b)", ANYWHERE, "The larger number.", |_, args| give(args.get::<i64>(0)?.max(args.get(1)?))),
    function("clamp(number, least, most)", ANYWHERE, "`number`, limited to the range from `least` to `most`.", clamp),
    function("abs(number)", ANYWHERE, "The absolute value.", abs),
    function("sqrt(number)", ANYWHERE, "The square root, rounded down.", sqrt),
    function("point(x, y)", ANYWHERE, "A point, in world units. Points can be added and subtracted, and multiplied or divided by a number.", whole_point),
    function("polar(degrees, distance)", ANYWHERE, "The point at this angle and distance from the centre.", polar),
    function("distance(from, to)", ANYWHERE, "How far apart two points are.", distance),
    function("toward(from, to, distance)", ANYWHERE, "The point at this distance from `from`, in the direction of `to`.", toward),
    function("ship_type(type)", ANYWHERE, "The ship type of this name.", |call, args| give(Thing::Type(ship_type(call, &args.get::<String>(0)?)?.0))),
    function("tick()", IN_PLAY, "Game time, in tenths of a second.", |call, _| give(call.context.time().1)),
    function("seconds()", IN_PLAY, "Game time, in whole seconds.", |call, _| give(seconds(call))),
    function("every(seconds)", IN_PLAY, "True during one game-second in every `seconds`.", |call, args| give(seconds(call).is_multiple_of(args.get::<u32>(0)?.max(1).into()))),
    function("random(bound)", SYNCED, "A number from 0 to `bound - 1`, the same on every peer.", random),
    function("chance(percent)", SYNCED, "True with a probability of `percent` in 100.", |call, args| give(i64::from(call.context.random_below(100)) < args.get::<i64>(0)?)),
    function("pick(list)", SYNCED, "A random item of a list or a group, or `()` if it is empty.", pick),
    function("random_point(radius)", SYNCED, "A random point within `radius` of the centre.", random_point),
    function("host_random(bound)", PLAN, "Like `random`, from a stream that only the host has.", random),
    function("host_pick(list)", PLAN, "Like `pick`, from a stream that only the host has.", pick),
];

/// Builds a point from raw fixed-point coordinates. They are limited so that the difference of any
/// two points fits in an `Fx`.
pub(super) fn point(x: Option<i64>, y: Option<i64>) -> Outcome {
    let limit = 2 * MAX_COORDINATE.wide();
    let part =
        |bits: Option<i64>| bits.filter(|it| (-limit..=limit).contains(it)).map(Fx::from_wide);
    match part(x).zip(part(y)) {
        Some((x, y)) => give(Vec2::new(x, y)),
        None => Err(format!("the point lies past ±{}", MAX_COORDINATE * 2)),
    }
}

fn checked(at: Vec2) -> Outcome {
    point(Some(at.x.wide()), Some(at.y.wide()))
}

fn log(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    charge(100)?;
    let text = format_value(call, args.values[0])?;
    call.progress.logged.push((meter::position().line().unwrap_or(1), text));
    give(())
}

fn clamp(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    give(args.get::<i64>(0)?.min(args.get(2)?).max(args.get(1)?))
}

fn abs(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    give(args.get::<i64>(0)?.checked_abs().ok_or("the number overflows")?)
}

fn sqrt(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    give(args.get::<i64>(0)?.checked_isqrt().ok_or("the number is negative")?)
}

fn whole_point(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let bits = |place| args.get::<i64>(place).map(|it| it.checked_mul(Fx::ONE.wide()));
    point(bits(0)?, bits(1)?)
}

fn polar(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let angle = Angle((args.get::<i64>(0)?.rem_euclid(360) * (1 << 16) / 360) as u16);
    checked(angle.at(args.get(1)?))
}

fn distance(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let gap = args.get::<Vec2>(1)? - args.get(0)?;
    give(gap.length_squared().isqrt() >> Fx::FRACTION_BITS)
}

fn toward(_: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let from: Vec2 = args.get(0)?;
    checked(from + (args.get::<Vec2>(1)? - from).with_length(args.get(2)?))
}

fn seconds(call: &Call<'_>) -> u64 {
    call.context.time().1 / u64::from(TICKS_PER_SECOND)
}

fn random(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    give(call.context.random_below(args.get(0)?))
}

fn pick(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let items = items(args, 0)?;
    let place = call.context.random_below(items.len() as u32);
    give(items.into_iter().nth(place as usize))
}

fn random_point(call: &mut Call<'_>, args: &mut Args<'_, '_>) -> Outcome {
    let (bound, context) = (args.get::<Fx>(0)?.bits().unsigned_abs(), &mut *call.context);
    // The larger of two uniform samples has a density proportional to the radius, which spreads the
    // points evenly over the disc.
    let distance =
        Fx::from_wide(context.random_below(bound).max(context.random_below(bound)).into());
    checked(Angle(context.random_below(1 << 16) as u16).at(distance))
}
