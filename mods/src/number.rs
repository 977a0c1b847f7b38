//! Numbers as they are written, and their conversion to the game's units.

use std::borrow::Borrow;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use phalanx_engine::math::{Fx, Vec2};
use phalanx_sim::limits::MAX_COORDINATE;
use phalanx_sim::{TICKS_PER_SECOND, Weapon};
use phalanx_text::{Source, shorten};
use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};

use crate::LoadError;
use crate::spanned::Spanned;

/// How many characters of a key or a number an error message shows.
const SHOWN_CHARS: usize = 40;

/// A number written either as `60` or as `60.0`.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    /// Integers are kept separate from floats, which would lose the last digits of a seed.
    Integer(i128),
    Float(f64),
    /// The result of a patch's `scale` or `add`. It is rounded where a whole number is needed.
    Computed(f64),
}

/// Starts the text in which a computed number passes through the TOML deserialiser, which has no
/// way to construct a number.
const COMPUTED: &str = "\0computed ";

const WHOLE: &str = "a whole number";

/// `[x, y]`. The length is checked later, where the message can name the key.
pub(crate) type Pair = Spanned<PairItems>;

#[derive(serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline))]
#[serde(transparent)]
pub(crate) struct PairItems(
    #[cfg_attr(test, schemars(length(equal = 2)))] pub(crate) Vec<Spanned<Number>>,
);

impl Number {
    /// Returns the text that deserialises as [`Computed`](Self::Computed).
    pub(crate) fn mark_computed(value: f64) -> String {
        format!("{COMPUTED}{value}")
    }

    /// The inverse of [`mark_computed`](Self::mark_computed).
    pub(crate) fn computed_in(text: &str) -> Option<Self> {
        text.strip_prefix(COMPUTED)?.parse().ok().map(Self::Computed)
    }

    /// The value, if it has no fraction. A float too large for the type saturates.
    pub(crate) fn whole(self) -> Option<i128> {
        match self {
            Self::Integer(value) => Some(value),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
            Self::Computed(value) => value.is_finite().then_some(value.round() as i128),
        }
    }

    fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) | Self::Computed(value) => value,
        }
    }
}

/// Reads numbers from a [`Source`]. Each method reads the value of `key`, or returns an error that
/// gives the allowed range.
pub(crate) trait ReadNumbers: Borrow<Source> {
    /// Reads a whole number, such as a count or a seed.
    fn whole<T>(
        &self,
        key: &str,
        number: &Spanned<Number>,
        range: RangeInclusive<T>,
    ) -> Result<T, LoadError>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        let value = number.get_ref().whole().and_then(|value| T::try_from(value).ok());
        value
            .filter(|value| range.contains(value))
            .ok_or_else(|| self.out_of_range(key, number, WHOLE, range))
    }

    /// Reads an optional whole number, and returns `default` if the key is missing.
    fn whole_or<T>(
        &self,
        key: &str,
        number: &Option<Spanned<Number>>,
        range: RangeInclusive<T>,
        default: T,
    ) -> Result<T, LoadError>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        number.as_ref().map_or(Ok(default), |number| self.whole(key, number, range))
    }

    /// Reads a fixed-point number, such as a length, a speed or an amount.
    fn fixed(
        &self,
        key: &str,
        number: &Spanned<Number>,
        range: RangeInclusive<Fx>,
    ) -> Result<Fx, LoadError> {
        // Compared before rounding, so that a tiny negative number does not pass as zero.
        let range = range.start().to_f64()..=range.end().to_f64();
        let value = Some(number.get_ref().float()).filter(|value| range.contains(value));
        value
            .and_then(Fx::from_f64)
            .ok_or_else(|| self.out_of_range(key, number, "a number", range))
    }

    /// Reads a time in seconds, of at most an hour, and rounds it to ticks. The result is at least
    /// one.
    fn ticks(&self, key: &str, number: &Spanned<Number>) -> Result<u16, LoadError> {
        let (seconds, rate) = (number.get_ref().float(), f64::from(TICKS_PER_SECOND));
        let range = 0.0..=f64::from(*Weapon::RELOAD_TICKS.end()) / rate;
        if !range.contains(&seconds) {
            return Err(self.out_of_range(key, number, "a number of seconds", range));
        }
        Ok(((seconds * rate).round() as u16).max(1))
    }

    /// Reads a position on a planet.
    fn point(&self, key: &str, pair: &Pair) -> Result<Vec2, LoadError> {
        self.pair(key, pair, MAX_COORDINATE)
    }

    /// Reads an offset between two positions on a planet. It can span the planet's whole width.
    fn offset(&self, key: &str, pair: &Pair) -> Result<Vec2, LoadError> {
        self.pair(key, pair, MAX_COORDINATE * 2)
    }

    /// Returns the two numbers of a pair. `form` is the example that the error's advice shows.
    fn two<'a>(
        &self,
        key: &str,
        pair: &'a Pair,
        form: &str,
    ) -> Result<&'a [Spanned<Number>; 2], LoadError> {
        pair.get_ref().0.as_array().ok_or_else(|| {
            let cause = format!("`{key}` takes two numbers, and has {}", pair.get_ref().0.len());
            let advice = format!("Write `{key} = {form}`, with a point in any fraction.");
            self.borrow().error(pair.span(), cause, advice)
        })
    }

    fn pair(&self, key: &str, pair: &Pair, reach: Fx) -> Result<Vec2, LoadError> {
        let [x, y] = self.two(key, pair, "[x, y]")?;
        Ok(Vec2::new(self.fixed(key, x, -reach..=reach)?, self.fixed(key, y, -reach..=reach)?))
    }

    fn out_of_range(
        &self,
        key: &str,
        number: &Spanned<Number>,
        kind: &str,
        range: RangeInclusive<impl Display>,
    ) -> LoadError {
        let [key, written] =
            [key, self.borrow().slice(number.span())].map(|it| shorten(it, SHOWN_CHARS));
        let (least, most) = range.into_inner();
        let cause = match number.get_ref().whole() {
            None if kind == WHOLE => format!("`{key}` cannot be {written}: it has a fraction"),
            _ => format!("`{key}` cannot be {written}: its limits are {least} and {most}"),
        };
        self.borrow().error(number.span(), cause, format!("Write {kind} from {least} to {most}."))
    }
}

impl ReadNumbers for Source {}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Number, E> {
        Ok(Number::Integer(value.into()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Number, E> {
        Ok(Number::Integer(value.into()))
    }

    fn visit_i128<E: Error>(self, value: i128) -> Result<Number, E> {
        Ok(Number::Integer(value))
    }

    fn visit_u128<E: Error>(self, value: u128) -> Result<Number, E> {
        Ok(Number::Float(value as f64))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Number, E> {
        Ok(Number::Float(value))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Number, E> {
        Number::computed_in(text).ok_or_else(|| E::invalid_type(Unexpected::Str(text), &self))
    }
}
