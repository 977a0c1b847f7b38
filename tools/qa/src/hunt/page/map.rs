//! Draws a map of the fault's surroundings, to scale, as SVG.

use std::fmt::{self, Formatter};

use super::escape::escaped;
use crate::hunt::{Dot, Map};

const SIZE: [f64; 2] = [440.0, 320.0];
/// Room for the ring around a dot at the edge.
const MARGIN: f64 = 22.0;
const COLOURS: [&str; 8] =
    ["#6cb6ff", "#f2b84b", "#5fd4a4", "#c79bff", "#ff9ecb", "#6fdbe8", "#c3d36b", "#aab4c4"];

pub(super) fn draw(f: &mut Formatter<'_>, map: &Map) -> fmt::Result {
    let is_finite = |dot: &&Dot| dot.position.iter().chain([&dot.radius]).all(|n| n.is_finite());
    let dots: Vec<_> = map.dots.iter().filter(is_finite).collect();
    let [(x, width), (y, height)] = [0, 1].map(|axis| extent(&dots, axis));
    let scale = ((SIZE[0] - 2.0 * MARGIN) / width).min((SIZE[1] - 2.0 * MARGIN) / height);
    let circle = |dot: &Dot, more: f64| {
        let cx = SIZE[0] / 2.0 + (dot.position[0] - x) * scale;
        let cy = SIZE[1] / 2.0 - (dot.position[1] - y) * scale;
        let r = (dot.radius * scale).max(1.2) + more;
        format!("cx=\"{cx:.1}\" cy=\"{cy:.1}\" r=\"{r:.1}\"")
    };
    let mut groups: Vec<_> = dots.iter().map(|dot| dot.group.as_str()).collect();
    groups.sort_unstable();
    groups.dedup();
    let groups = groups.into_iter().zip(COLOURS.into_iter().cycle());

    writeln!(
        f,
        "<section><h2>{}</h2>\n<svg class=\"map\" viewBox=\"0 0 {} {}\" role=\"img\" \
         aria-label=\"A map of the place\">",
        escaped(&map.title),
        SIZE[0],
        SIZE[1]
    )?;
    for (group, colour) in groups.clone() {
        write!(f, "<g fill=\"{colour}\">")?;
        for dot in dots.iter().filter(|dot| dot.group == group) {
            write!(f, "<circle {}/>", circle(dot, 0.0))?;
        }
        writeln!(f, "</g>")?;
    }
    for dot in dots.iter().filter(|dot| dot.highlighted) {
        writeln!(f, "<circle class=\"marked\" {}/>", circle(dot, 8.0))?;
    }
    write!(f, "</svg>\n<p class=\"legend\">")?;
    for (group, colour) in groups {
        write!(f, "<span><b style=\"color:{colour}\">●</b> {}</span>", escaped(group))?;
    }
    if dots.iter().any(|dot| dot.highlighted) {
        write!(f, "<span><b class=\"bad\">◯</b> what differs</span>")?;
    }
    writeln!(f, "<span>{:.0} units across</span></p></section>", SIZE[0] / scale)
}

/// Returns the midpoint and the length of the dots' extent along one axis.
fn extent(dots: &[&Dot], axis: usize) -> (f64, f64) {
    let low = dots.iter().map(|dot| dot.position[axis] - dot.radius).reduce(f64::min);
    let high = dots.iter().map(|dot| dot.position[axis] + dot.radius).reduce(f64::max);
    low.zip(high).map_or((0.0, 1.0), |(low, high)| (low.midpoint(high), (high - low).max(1.0)))
}
