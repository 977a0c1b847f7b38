//! Findings as one self-contained web page.

mod escape;
mod map;
mod timeline;

use std::fmt::{self, Formatter};
use std::path::Path;

use phalanx_engine::files::redact;

use self::escape::escaped;
use super::wording::format_value;
use super::{Fields, Finding, Group, Kind, groups};

/// The first bytes of every page, so that a page can be told from other files before it is
/// overwritten. It is the same for every game.
pub const PAGE_START: &str = "<!doctype html>\n<!-- phalanx hunt -->\n";

/// The most rows in a table of differences.
const MAX_ROWS: usize = 40;

/// Renders an HTML page with a row for each bug, and then the best finding of each and every
/// comparison of two recordings, with a timeline, the differences and a map. The page has no script and loads
/// nothing. It is meant to be shared, so it contains no folder names.
pub fn page<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let findings = Vec::from_iter(findings.into_iter().cloned().map(without_paths));
    let groups = groups(&findings);
    let mut body = fmt::from_fn(|f| {
        if findings.len() > 1 {
            summary(f, &groups)?;
        }
        let pairs =
            groups.iter().flat_map(|it| &it.findings[1..]).filter(|it| it.kind == Kind::Pair);
        let shown = groups.iter().map(|it| &it.findings[0]).chain(pairs);
        shown.enumerate().try_for_each(|(place, finding)| article(f, place, finding))
    })
    .to_string();
    if body.is_empty() {
        body += "<article><h1>Nothing found</h1></article>\n";
    }
    format!(
        "{PAGE_START}<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>Desync hunt</title>\n<style>\n{}</style>\n{body}</html>\n",
        include_str!("style.css")
    )
}

fn without_paths(mut finding: Finding) -> Finding {
    finding.file = finding.file.file_name().unwrap_or_default().into();
    match &mut finding.kind {
        Kind::Panic(message) => *message = redact(message),
        // These runs are named by their paths, which may differ only in the folder, so they
        // are numbered too.
        Kind::Pair => {
            for (run, place) in finding.recorded_runs.iter_mut().zip(["first", "second"]) {
                let name = Path::new(&run.name).file_name().unwrap_or_default();
                run.name = format!("the {place} recording ({})", name.display());
            }
        }
        _ => {}
    }
    finding
}

fn summary(f: &mut Formatter<'_>, groups: &[Group<'_>]) -> fmt::Result {
    writeln!(f, "<article>\n<h1>Bugs</h1>\n<section><table class=\"bugs\">")?;
    writeln!(f, "<tr><th>Signature<th>Depends on<th>Files")?;
    for (place, group) in groups.iter().enumerate() {
        let (signature, files) = (escaped(&group.signature), group.files());
        let dependence = group.findings[0].dependence.map_or("unknown".into(), |it| it.to_string());
        write!(f, "<tr><td><a href=\"#bug-{place}\">{signature}</a><td>{}", escaped(dependence))?;
        write!(f, "<td><details><summary>{}</summary>", files.len())?;
        files.iter().try_for_each(|file| write!(f, "{}<br>", escaped(file.display())))?;
        writeln!(f, "</details>")?;
    }
    writeln!(f, "</table></section>\n</article>")
}

fn article(f: &mut Formatter<'_>, place: usize, finding: &Finding) -> fmt::Result {
    let (file, headline) = (escaped(finding.file.display()), escaped(finding.headline()));
    writeln!(f, "<article id=\"bug-{place}\">\n<p class=\"file\">{file}</p>\n<h1>{headline}</h1>")?;
    writeln!(f, "<div class=\"columns\">\n<section><h2>Finding</h2><dl>")?;
    for (label, fact) in finding.facts() {
        writeln!(f, "<dt>{label}</dt><dd data-fact=\"{label}\">{}</dd>", escaped(fact))?;
    }
    writeln!(f, "</dl></section>")?;
    finding.place.map.iter().try_for_each(|map| map::draw(f, map))?;
    writeln!(f, "</div>")?;
    timeline::draw(f, &finding.timeline, finding.step)?;
    finding.fields.iter().try_for_each(|fields| table(f, fields))?;
    writeln!(f, "</article>")
}

fn table(f: &mut Formatter<'_>, fields: &Fields) -> fmt::Result {
    let Fields { step, expected_by, actual_by, differences } = fields;
    writeln!(
        f,
        "<section><h2>What differs on step {step}</h2><table>\n\
         <tr><th>Value<th>Expected ({})<th>Actual ({})",
        escaped(expected_by),
        escaped(actual_by)
    )?;
    for difference in differences.first.iter().take(MAX_ROWS) {
        let [left, right] = [&difference.left, &difference.right].map(format_value).map(escaped);
        writeln!(f, "<tr><td>{}<td>{left}<td>{right}", escaped(&difference.path))?;
    }
    writeln!(f, "</table>")?;
    match differences.count.saturating_sub(differences.first.len().min(MAX_ROWS) as u64) {
        0 => {}
        more => writeln!(f, "<p class=\"legend\">and {more} more</p>")?,
    }
    writeln!(f, "</section>")
}
