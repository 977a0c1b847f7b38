//! The settings of a simulated bad link.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::ParseError;

const BYTES_PER_KILOBIT: u32 = 125;

/// The loss, delay and limits of a simulated link, which are the same in each direction. Sizes
/// count a packet's UDP payload.
///
/// As text, it is any of `loss` and `duplicate` in percent, `delay` and `jitter` in milliseconds,
/// `rate` in kbit/s and `mtu` in bytes.
///
/// ```
/// use phalanx_transport::Conditions;
///
/// let bad = Conditions::new().loss_percent(20).delay_ms(75).jitter_ms(20);
/// assert_eq!("loss=20,delay=75,jitter=20".parse(), Ok(bad));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Conditions {
    pub(crate) loss_percent: u32,
    pub(crate) duplicate_percent: u32,
    pub(crate) delay_ms: u32,
    pub(crate) jitter_ms: u32,
    pub(crate) bytes_per_second: Option<u32>,
    pub(crate) mtu: Option<usize>,
    pub(crate) cut: bool,
}

impl Conditions {
    /// Creates the conditions of a perfect link.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops this percentage of packets.
    pub fn loss_percent(self, loss_percent: u32) -> Self {
        Self { loss_percent, ..self }
    }

    /// Delivers this percentage of packets twice.
    pub fn duplicate_percent(self, duplicate_percent: u32) -> Self {
        Self { duplicate_percent, ..self }
    }

    /// Sets the one-way delay.
    pub fn delay_ms(self, delay_ms: u32) -> Self {
        Self { delay_ms, ..self }
    }

    /// Adds up to this much to each packet's delay, which reorders them.
    pub fn jitter_ms(self, jitter_ms: u32) -> Self {
        Self { jitter_ms, ..self }
    }

    /// Limits the bandwidth in each direction. The link queues 200 ms of packets, and drops the
    /// rest.
    pub fn bytes_per_second(self, bandwidth: u32) -> Self {
        Self { bytes_per_second: Some(bandwidth), ..self }
    }

    /// Drops packets of more than this many bytes.
    pub fn mtu(self, bytes: usize) -> Self {
        Self { mtu: Some(bytes), ..self }
    }

    /// Drops every packet, without notifying either end.
    pub fn cut(self) -> Self {
        Self { cut: true, ..self }
    }

    fn with(self, setting: &str) -> Result<Self, ParseError> {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let (name, value) = (name.trim(), value.trim());
        let number = |range: RangeInclusive<u32>, unit: &str| {
            value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
                let (least, most) = range.into_inner();
                ParseError(format!(
                    "{name} takes a whole number from {least} to {most} ({unit}), not {value:?}"
                ))
            })
        };
        Ok(match name {
            "loss" => self.loss_percent(number(0..=100, "percent")?),
            "duplicate" => self.duplicate_percent(number(0..=100, "percent")?),
            "delay" => self.delay_ms(number(0..=60_000, "ms, one way")?),
            "jitter" => self.jitter_ms(number(0..=60_000, "ms")?),
            "rate" => self.bytes_per_second(number(1..=10_000_000, "kbit/s")? * BYTES_PER_KILOBIT),
            "mtu" => self.mtu(number(1..=65_535, "bytes")? as usize),
            _ => {
                return Err(ParseError(format!(
                    "{name:?} is not one of loss, duplicate, delay, jitter, rate and mtu; \
                     write, for example, loss=20,delay=75,jitter=20"
                )));
            }
        })
    }
}

impl FromStr for Conditions {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.split(',').try_fold(Self::new(), Self::with)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_is_read() {
        let expected = Conditions::new().duplicate_percent(3).bytes_per_second(2_500_000).mtu(1200);
        assert_eq!("duplicate=3, rate = 20000,mtu=1200".parse(), Ok(expected));
    }

    #[test]
    fn an_error_names_what_is_wrong() {
        for (text, words) in [
            ("loss=101", "loss takes a whole number from 0 to 100"),
            ("delay=75ms", "not \"75ms\""),
            ("rate=0", "kbit/s"),
            ("jitter", "jitter takes"),
            ("lag=5", "\"lag\" is not one of"),
            ("", "for example"),
        ] {
            let error = text.parse::<Conditions>().unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
