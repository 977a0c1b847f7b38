//! Colours as mods write them.

/// Reads a colour such as `#ffd040` as `0xRRGGBB`.
pub(crate) fn parse(text: &str) -> Option<u32> {
    let is_six_digits = |it: &&str| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit());
    u32::from_str_radix(text.strip_prefix('#').filter(is_six_digits)?, 16).ok()
}
