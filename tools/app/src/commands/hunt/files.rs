//! The files that a hunt reads and writes.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::storage::checks::{canonical_path, check_distinct, check_game_file, check_text_file};
use phalanx_engine::files::FileKind;
use phalanx_qa::hunt::{Junit, PAGE_START};

use super::HuntArgs;

/// Returns the named files, and the replays and reports under the named folders, without
/// duplicates.
pub(super) fn collect_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        let unreadable = |error| Error::of_file(path, &error);
        if !path.metadata().map_err(unreadable)?.is_dir() {
            files.push(path.clone());
            continue;
        }
        walk(path, &mut files).map_err(unreadable)?;
        if files.len() == before {
            return Err(Error::bad_file(path, "it holds no replay or report"));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(canonical_path(file)));
    Ok(files)
}

/// Adds the replays and reports under a folder to `files`. Links to folders are not followed,
/// because they can form a cycle.
fn walk(folder: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        // A file with such an extension but other content is included, so that the user learns that
        // it is damaged.
        let has_extension = path.extension().is_some_and(|end| end == "replay" || end == "report");
        if entry.file_type()?.is_dir() {
            walk(&path, files)?;
        } else if has_extension || FileKind::of(&path) == Some(FileKind::Replay) {
            files.push(path);
        }
    }
    Ok(())
}

pub(super) fn check_outputs(args: &HuntArgs, inputs: &[PathBuf]) -> Result<(), Error> {
    if let Some(html) = &args.html {
        check_text_file(html, "page from a hunt", PAGE_START)?;
    }
    if let Some(junit) = &args.junit {
        check_text_file(junit, "report from a hunt", Junit::HEADER)?;
        let others = [("--html", &args.html), ("--cut", &args.cut)];
        for (option, other) in others.iter().filter_map(|(it, path)| Some((*it, path.as_ref()?))) {
            check_distinct(&[("--junit", junit), (option, other)])?;
        }
    }
    if let Some(cut) = &args.cut {
        check_game_file(cut, FileKind::Replay)?;
        let target = canonical_path(cut);
        if inputs.iter().chain(&args.html).any(|other| canonical_path(other) == target) {
            let why = "the hunt already uses that file; give --cut another";
            return Err(Error::bad_file(cut, why));
        }
    }
    Ok(())
}
