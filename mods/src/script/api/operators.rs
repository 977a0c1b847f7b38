//! Operators for the value types that Rhai has no built-in operators for.

use phalanx_engine::math::{Fx, Vec2};
use rhai::Dynamic;

use super::basics::point;
use super::function::{Function, format_value, function};
use crate::script::args::{Args, FromScript, Outcome, give};
use crate::script::hooks::ANYWHERE;
use crate::script::thing::{Thing, are_equal, describe_type};

pub(in crate::script) const OPERATORS: &[Function] = &[
    function("==(a, b)", ANYWHERE, "", |_, args| give(equal(args)?)),
    function("!=(a, b)", ANYWHERE, "", |_, args| give(!equal(args)?)),
    function("<(a, b)", ANYWHERE, "", |_, args| incomparable(args)),
    function("<=(a, b)", ANYWHERE, "", |_, args| incomparable(args)),
    function(">(a, b)", ANYWHERE, "", |_, args| incomparable(args)),
    function(">=(a, b)", ANYWHERE, "", |_, args| incomparable(args)),
    function("!(a)", ANYWHERE, "", |_, args| give(!args.get::<bool>(0)?)),
    function("+(a, b)", ANYWHERE, "", |call, args| match (&*args.values[0], &*args.values[1]) {
        (a, b) if a.is_string() || b.is_string() => {
            give([format_value(call, a)?, format_value(call, b)?].concat())
        }
        (a, b) if let (Ok(a), Ok(b)) = (a.as_array_ref(), b.as_array_ref()) => {
            give([&a[..], &b[..]].concat())
        }
        _ => componentwise(args, i64::checked_add),
    }),
    function("-(a, b?)", ANYWHERE, "", |_, args| match args.values {
        [a] if let Some(at) = Vec2::from_script(a) => give(Vec2::ZERO - at),
        [_] => give(args.get::<i64>(0)?.checked_neg().ok_or("the number overflows")?),
        _ => componentwise(args, i64::checked_sub),
    }),
    function("*(a, b)", ANYWHERE, "", |_, args| scaled(args, i64::checked_mul)),
    function("/(a, b)", ANYWHERE, "", |_, args| scaled(args, i64::checked_div)),
];

/// Comparing a game object with a text or a number is an error. For example, `me.home == "Nest"`
/// could only be false, and its author meant `.name`.
fn equal(args: &Args<'_, '_>) -> Result<bool, String> {
    let (a, b) = (&*args.values[0], &*args.values[1]);
    let is_mistake = |a: &Dynamic, b: &Dynamic| a.is::<Thing>() && (b.is_string() || b.is_int());
    if is_mistake(a, b) || is_mistake(b, a) { incomparable(args) } else { Ok(are_equal(a, b)) }
}

fn incomparable<T>(args: &Args<'_, '_>) -> Result<T, String> {
    Err(format!(
        "it cannot compare {} with {}",
        describe_type(args.values[0]),
        describe_type(args.values[1])
    ))
}

fn componentwise(args: &Args<'_, '_>, join: fn(i64, i64) -> Option<i64>) -> Outcome {
    let (Ok(a), Ok(b)) = (args.get::<Vec2>(0), args.get::<Vec2>(1)) else {
        return wrong_operands(args);
    };
    point(join(a.x.wide(), b.x.wide()), join(a.y.wide(), b.y.wide()))
}

fn scaled(args: &Args<'_, '_>, scale: fn(i64, i64) -> Option<i64>) -> Outcome {
    let (Ok(at), Ok(by)) = (args.get::<Vec2>(0), args.get::<i64>(1)) else {
        return wrong_operands(args);
    };
    let part = |part: Fx| scale(part.wide(), by);
    point(part(at.x), part(at.y))
}

fn wrong_operands(args: &Args<'_, '_>) -> Result<Dynamic, String> {
    let advice = match args.values[0].is_unit() {
        true => ". If a map may lack the key, read it with `get`",
        false => "",
    };
    Err(format!(
        "it cannot join {} and {}{advice}",
        describe_type(args.values[0]),
        describe_type(args.values[1])
    ))
}
