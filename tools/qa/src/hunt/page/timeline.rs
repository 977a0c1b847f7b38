//! Draws a file's steps as an SVG timeline.

use std::fmt::{self, Formatter};

use crate::hunt::finding::Timeline;

const LEFT: f64 = 20.0;
const WIDTH: f64 = 960.0;
/// The distance of the axis from the top. `TALLEST` is the height of the tallest bar.
const AXIS: f64 = 80.0;
const TALLEST: f64 = 50.0;

pub(super) fn draw(f: &mut Formatter<'_>, timeline: &Timeline, bad_step: u64) -> fmt::Result {
    let first = timeline.first_step.min(bad_step);
    let last = timeline.last_step.max(bad_step);
    let step_width = WIDTH / (last - first).max(1) as f64;
    let x = |step: u64| LEFT + (step.clamp(first, last) - first) as f64 * step_width;
    let (bad, right) = (x(bad_step), LEFT + WIDTH);
    writeln!(
        f,
        "<section><h2>Timeline</h2>\n<svg class=\"timeline\" viewBox=\"0 0 1000 116\" \
         role=\"img\" aria-label=\"The steps of the file\">\n\
         <path class=\"after\" d=\"M{bad:.1} 22H{right}V{AXIS}H{bad:.1}z\"/>"
    )?;
    let most = timeline.commands.iter().copied().max().unwrap_or(0);
    let width = (step_width * timeline.steps_per_bar as f64 * 0.7).min(12.0);
    for (bar, &count) in (0..).zip(&timeline.commands).filter(|(_, count)| **count > 0) {
        let step = timeline.first_step + 1 + bar * timeline.steps_per_bar;
        writeln!(
            f,
            "<path class=\"commands\" stroke-width=\"{width:.1}\" d=\"M{:.1} {AXIS}v-{:.1}\">\
             <title>commands from step {step}: {count}</title></path>",
            x(step),
            (TALLEST * count as f64 / most as f64).max(2.0)
        )?;
    }
    writeln!(f, "<path class=\"axis\" d=\"M{LEFT} {AXIS}H{right}\"/>")?;
    for (class, steps, shape) in [
        ("keyframe", &timeline.keyframes, "l5 5-5 5-5-5z"),
        ("repair", &timeline.repairs, "l6 11h-12z"),
    ] {
        for &step in steps {
            writeln!(
                f,
                "<path class=\"{class}\" d=\"M{:.1} 84{shape}\">\
                 <title>{class} on step {step}</title></path>",
                x(step)
            )?;
        }
    }
    let anchor = if bad > LEFT + WIDTH / 2.0 { "end" } else { "start" };
    writeln!(
        f,
        "<path class=\"fault-step\" d=\"M{bad:.1} 20V{AXIS}\"/>\n\
         <text class=\"bad\" x=\"{bad:.1}\" y=\"14\" text-anchor=\"{anchor}\">step {bad_step}</text>\n\
         <text x=\"{LEFT}\" y=\"112\">{first}</text>\
         <text x=\"{right}\" y=\"112\" text-anchor=\"end\">{last}</text>\n</svg>\n\
         <p class=\"legend\"><span><b class=\"commands\">▮</b> commands (at most {most} in a bar)</span>\
         <span><b class=\"keyframe\">◆</b> keyframe</span>\
         <span><b class=\"repair\">▲</b> repair</span>\
         <span><b class=\"bad\">┃</b> where it goes wrong</span></p></section>"
    )
}
