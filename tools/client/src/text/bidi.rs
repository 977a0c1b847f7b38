//! Lays out text that runs from right to left, such as Arabic.
//!
//! egui joins the letters of a word and puts them in order, but it always places the words from left
//! to right. This module finds each row's order with the Unicode bidirectional algorithm, and has
//! egui lay the text out again, with one section for each word in that order.

use std::ops::Range;
use std::sync::Arc;

use egui::epaint::FontsView;
use egui::text::{LayoutJob, LayoutSection, TextWrapping};
use egui::{Align, Galley, TextFormat};
use unicode_bidi::{BidiClass, BidiInfo, Direction, Level, bidi_class};
use unicode_segmentation::UnicodeSegmentation;

/// Whether a text has a letter or a digit of a script that runs from right to left.
pub(super) fn has_rtl(text: &str) -> bool {
    // Every such character starts with a byte of at least 0xd6.
    text.bytes().any(|byte| byte >= 0xd6)
        && text.chars().any(|c| is_rtl_letter(c) || bidi_class(c) == BidiClass::AN)
}

/// Whether the first letter that is not in an isolate runs from right to left.
pub(super) fn starts_rtl(text: &str) -> bool {
    unicode_bidi::get_base_direction_full(text) == Direction::Rtl
}

fn is_rtl_letter(c: char) -> bool {
    matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

/// The text of a layout job, measured, with the direction of each of its characters.
pub(super) struct BidiText<'a> {
    job: &'a LayoutJob,
    is_rtl: bool,
    clusters: Vec<Cluster<'a>>,
}

/// What a reader sees as one character.
#[derive(Clone, Copy)]
struct Cluster<'a> {
    text: &'a str,
    section: usize,
    level: Level,
    /// Clusters with the same number are shaped together.
    word: usize,
    width: f32,
}

/// Clusters of one kind can be shaped together, except that `Alone` ones never are.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ltr,
    /// Letters that one font has, which is told by the bits of its height.
    Rtl(u32),
    Alone,
}

impl<'a> BidiText<'a> {
    /// Measures a job whose paragraphs run from right to left if `is_rtl` is set.
    pub(super) fn new(fonts: &mut FontsView<'_>, job: &'a LayoutJob, is_rtl: bool) -> Self {
        let base = if is_rtl { Level::rtl() } else { Level::ltr() };
        let levels = BidiInfo::new(&job.text, Some(base)).levels;
        let (mut clusters, mut last, mut word) = (Vec::new(), None, 0);
        for (section, LayoutSection { byte_range, format, .. }) in job.sections.iter().enumerate() {
            let start = byte_range.start.0;
            for (at, text) in job.text[start..byte_range.end.0].grapheme_indices(true) {
                let level = levels[start + at];
                let kind = kind_of(fonts, text, level, format);
                let is_new = last.replace((section, level, kind)) != Some((section, level, kind));
                word += usize::from(is_new || kind == Kind::Alone);
                clusters.push(Cluster { text, section, level, word, width: 0.0 });
            }
        }
        for word in clusters.chunk_by_mut(|a, b| a.word == b.word) {
            measure(fonts, word, &job.sections[word[0].section].format);
        }
        Self { job, is_rtl, clusters }
    }

    /// Lays the text out in reading order, in the space that egui gave to its own `galley`.
    pub(super) fn lay_out(&self, fonts: &mut FontsView<'_>, galley: &Galley) -> Galley {
        let is_one_row = galley.rows.len() == 1 && !galley.elided;
        // Positions are rounded to pixels, so the same words can measure a little more here.
        let width = if is_one_row { f32::INFINITY } else { galley.rect.width() + 1.5 };
        let indent = self.job.sections.first().map_or(0.0, |it| it.leading_space);
        let ranges = self.wrap(indent, width);
        let mut rows = Vec::from_iter(ranges.iter().map(|it| self.clusters[it.clone()].to_vec()));
        if rows.len() > self.job.wrap.max_rows {
            rows.truncate(self.job.wrap.max_rows);
            rows.last_mut().into_iter().for_each(|row| self.elide(fonts, row, width));
        }
        let mut ordered = Arc::unwrap_or_clone(fonts.layout_job(self.visual_job(&rows)));
        for (number, row) in ordered.rows.iter_mut().enumerate() {
            if self.is_rtl && self.job.halign == Align::LEFT {
                let pixels = (galley.rect.width() - row.size.x) * galley.pixels_per_point;
                row.pos.x = pixels.round() / galley.pixels_per_point;
            } else if number == 0 {
                row.pos.x += indent;
            }
            ordered.mesh_bounds |= row.visuals.mesh_bounds.translate(row.pos.to_vec2());
        }
        ordered.rect = galley.rect;
        ordered
    }

    /// For a text of one row, where the caret stands before each character and after the last.
    pub(super) fn carets(&self) -> Vec<f32> {
        let (mut lefts, mut x) = (vec![0.0; self.clusters.len()], 0.0);
        for place in visual_order(&self.clusters) {
            lefts[place] = x;
            x += self.clusters[place].width;
        }
        let (mut carets, mut end) = (Vec::new(), 0.0);
        for (cluster, left) in self.clusters.iter().zip(lefts) {
            let (right, start) = (left + cluster.width, carets.len());
            end = if cluster.level.is_rtl() { left } else { right };
            carets.extend(cluster.text.chars().map(|_| end));
            carets[start] = left + right - end;
        }
        carets.push(end);
        carets
    }

    /// Breaks the text into rows, which are ranges of clusters.
    fn wrap(&self, indent: f32, width: f32) -> Vec<Range<usize>> {
        let (mut rows, mut start, mut used) = (Vec::new(), 0, indent);
        let mut last_break = (indent > 0.0).then_some(0);
        for (place, cluster) in self.clusters.iter().enumerate() {
            if cluster.text.ends_with('\n') && self.job.break_on_newline {
                rows.push(start..place);
                (start, used, last_break) = (place + 1, 0.0, None);
                continue;
            }
            used += cluster.width;
            if used > width && !cluster.is_space() {
                let word_start = last_break.take().filter(|_| !self.job.wrap.break_anywhere);
                if let Some(next) = word_start.or((place > start).then_some(place)) {
                    let kept = self.clusters[start..next].iter().rposition(|it| !it.is_space());
                    rows.push(start..kept.map_or(start, |last| start + last + 1));
                    (start, used) = (next, width_of(&self.clusters[next..=place]));
                }
            }
            let is_break = |c| matches!(c, '-' | '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
            if cluster.is_space() || cluster.text.starts_with(is_break) {
                last_break = Some(place + 1);
            }
        }
        rows.push(start..self.clusters.len());
        rows
    }

    /// Ends a row with an ellipsis, on the side towards which its last word runs.
    fn elide(&self, fonts: &mut FontsView<'_>, row: &mut Vec<Cluster<'a>>, width: f32) {
        let Some(&last) = row.last() else { return };
        let mut ellipsis = [Cluster { text: "…", word: usize::MAX, ..last }];
        measure(fonts, &mut ellipsis, &self.job.sections[last.section].format);
        while width_of(row) + ellipsis[0].width > width && row.pop().is_some() {}
        row.push(Cluster { level: row.last().unwrap_or(&last).level, ..ellipsis[0] });
    }

    /// A job that has each row's words from left to right, and that does not wrap.
    fn visual_job(&self, rows: &[Vec<Cluster<'_>>]) -> LayoutJob {
        let mut job = LayoutJob {
            wrap: TextWrapping::no_max_width(),
            halign: self.job.halign,
            first_row_min_height: self.job.first_row_min_height,
            keep_trailing_whitespace: true,
            ..LayoutJob::default()
        };
        let Some(first) = self.job.sections.first() else { return job };
        for (number, row) in rows.iter().enumerate() {
            push_section(&mut job, if number > 0 { "\n" } else { "" }, first.format.clone());
            for places in visual_order(row).chunk_by(|&a, &b| row[a].word == row[b].word) {
                let (a, b) = (places[0], places[places.len() - 1]);
                let word = &row[a.min(b)..=a.max(b)];
                push_word(&mut job, word, &self.job.sections[word[0].section].format);
            }
        }
        job
    }
}

impl Cluster<'_> {
    fn is_space(&self) -> bool {
        self.text.starts_with(char::is_whitespace)
    }
}

fn width_of(clusters: &[Cluster<'_>]) -> f32 {
    clusters.iter().map(|it| it.width).sum()
}

/// The places of a row's clusters, from left to right.
fn visual_order(row: &[Cluster<'_>]) -> Vec<usize> {
    BidiInfo::reorder_visual(&Vec::from_iter(row.iter().map(|it| it.level)))
}

fn kind_of(fonts: &mut FontsView<'_>, text: &str, level: Level, format: &TextFormat) -> Kind {
    let first = text.chars().next().unwrap_or(' ');
    if is_rtl_letter(first) && level.is_rtl() {
        // egui shapes each font's letters apart, and would place those parts from left to right.
        let letter = fonts.layout_job(LayoutJob::single_section(first.into(), format.clone()));
        let glyph = letter.rows.first().and_then(|row| row.glyphs.first());
        Kind::Rtl(glyph.map_or(0, |it| it.font_face_height.to_bits()))
    } else if level.is_rtl() || first.is_whitespace() || matches!(first, '\u{590}'..='\u{8ff}') {
        // The shaper would reverse Arabic digits, since it takes the direction from the script.
        Kind::Alone
    } else {
        Kind::Ltr
    }
}

/// Shapes a word, and gives each of its clusters the width of its glyphs.
fn measure(fonts: &mut FontsView<'_>, word: &mut [Cluster<'_>], format: &TextFormat) {
    let mut job = LayoutJob { round_output_to_gui: false, ..LayoutJob::default() };
    push_word(&mut job, word, format);
    let galley = fonts.layout_job(job);
    let glyphs = galley.rows.iter().flat_map(|row| &row.glyphs);
    let mut glyphs = Vec::from_iter(glyphs.filter(|it| it.advance_width > 0.0));
    if word[0].level.is_rtl() {
        glyphs.reverse();
    }
    let spacing = if word[0].level.is_rtl() { 0.0 } else { format.extra_letter_spacing };
    word.iter_mut().for_each(|cluster| cluster.width = 0.0);
    // A glyph knows only its character. The later clusters of a ligature have none.
    let mut next = 0;
    for glyph in glyphs {
        let found = word[next..].iter().position(|it| it.text.starts_with(glyph.chr));
        next += found.map_or(0, |skipped| skipped + 1);
        word[next.saturating_sub(1)].width += glyph.advance_width + spacing;
    }
}

/// Adds a word in the order in which it is read. The shaper reverses it if it runs leftwards.
fn push_word(job: &mut LayoutJob, word: &[Cluster<'_>], format: &TextFormat) {
    let (is_rtl, mut format) = (word[0].level.is_rtl(), format.clone());
    let shown = word.iter().flat_map(|it| it.text.chars()).filter_map(|c| match c {
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' => None,
        '\u{2066}'..='\u{2069}' => None,
        '\n' => Some(' '),
        _ if is_rtl => unicode_bidi_mirroring::get_mirrored(c).or(Some(c)),
        _ => Some(c),
    });
    if is_rtl {
        // Spacing would part letters that are joined.
        format.extra_letter_spacing = 0.0;
    }
    push_section(job, &String::from_iter(shown), format);
}

/// Adds a section. `LayoutJob::append` would merge it with the one before.
fn push_section(job: &mut LayoutJob, text: &str, format: TextFormat) {
    let mut section = LayoutJob::single_section(text.into(), format).sections.remove(0);
    section.byte_range.start.0 += job.text.len();
    section.byte_range.end.0 += job.text.len();
    job.text += text;
    job.sections.push(section);
}
