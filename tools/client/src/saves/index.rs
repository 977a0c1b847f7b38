//! Finding the labels and pictures of the files that are on the screen, without blocking a frame.
//!
//! A save from a window has its label attached. Any other file must be decoded, which happens one
//! file at a time, and only once: its label is then kept in the data folder.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::path::PathBuf;
use std::time::SystemTime;

use egui::{ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};
use phalanx_app::{Attachment, home};
use phalanx_sim::SpaceWar;

use super::{LABEL, Label, PICTURE, encode, own_views, picture};
use crate::job::Job;

/// Past this many pictures, those that are not on the screen are dropped.
const MAX_PICTURES: usize = 48;

/// A save, a replay or a report, as it was when its folder was listed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StoredFile {
    pub(crate) path: PathBuf,
    pub(crate) bytes: u64,
    pub(crate) modified: SystemTime,
}

impl StoredFile {
    pub(crate) fn at(path: PathBuf) -> Self {
        let file = path.metadata().ok();
        let modified = file.as_ref().and_then(|it| it.modified().ok());
        let (bytes, modified) =
            (file.map_or(0, |it| it.len()), modified.unwrap_or_else(SystemTime::now));
        Self { path, bytes, modified }
    }

    fn is_save(&self) -> bool {
        self.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("save"))
    }

    /// Where the label of this version of the file is kept once it has been decoded.
    fn label_path(&self) -> PathBuf {
        let age = self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let version = format!("{} {} {}", self.path.display(), self.bytes, age.as_nanos());
        label_folder().join(format!("{:016x}.label", super::hash(&version)))
    }

    /// Reads the label and the picture, if that needs no decoding of the match.
    fn read_quickly(&self) -> Option<(Label, Option<ColorImage>)> {
        let parts = Attachment::read(&self.path).unwrap_or_default().parts;
        let label = parts.get(LABEL).and_then(|bytes| Label::decode(bytes));
        let label = label.or_else(|| Label::decode(&std::fs::read(self.label_path()).ok()?))?;
        let own = || own_views::picture(label.match_id, label.tick).filter(|_| !parts.is_empty());
        let png = parts.get(PICTURE).cloned().or_else(own);
        Some((label, png.and_then(|png| picture::decode(&png))))
    }

    fn decode(&self, game: &SpaceWar) -> Result<Label, String> {
        let read = if self.is_save() { Label::of_save } else { Label::of_replay };
        let label = read(game, &self.path).map_err(|error| error.problem.to_string())?;
        // If it cannot be kept, the file is decoded again next time.
        let _ = std::fs::create_dir_all(label_folder())
            .and_then(|()| std::fs::write(self.label_path(), encode(&label)));
        Ok(label)
    }
}

fn label_folder() -> PathBuf {
    home::folder().join("labels")
}

/// Removes, in the background, the kept labels of files that have changed or are gone.
pub(crate) fn remove_stale_labels() {
    std::thread::spawn(|| {
        let kept = home::files_in(&[label_folder()], &["label"]);
        let files = home::saves().into_iter().chain(home::recordings());
        let wanted: HashSet<_> = files.map(|path| StoredFile::at(path).label_path()).collect();
        for stale in kept.iter().filter(|path| !wanted.contains(*path)) {
            let _ = std::fs::remove_file(stale);
        }
    });
}

/// What is known of a file so far.
pub(crate) enum Details {
    /// It has no label at hand, and waits to be decoded.
    Undecoded,
    Known(Box<Label>, Option<TextureHandle>),
    /// It cannot be opened, for this reason.
    Unreadable(String),
}

type QuickResults = Vec<(StoredFile, Option<(Label, Option<ColorImage>)>)>;

#[derive(Default)]
pub(crate) struct Index {
    details: HashMap<StoredFile, Details>,
    /// The files that have been asked for in this frame.
    wanted: Vec<StoredFile>,
    quick: Option<Job<QuickResults>>,
    slow: Option<(StoredFile, Job<Label>)>,
}

impl Index {
    /// Returns what is known of a file that is on the screen. Ask again on every frame.
    pub(crate) fn get(&mut self, file: &StoredFile) -> &Details {
        self.wanted.push(file.clone());
        self.details.get(file).unwrap_or(&Details::Undecoded)
    }

    /// Takes the results of finished work, and starts more for the files that this frame asked for.
    pub(crate) fn end_frame(&mut self, ctx: &Context, game: impl FnOnce() -> SpaceWar) {
        self.take_results(ctx);
        let wanted = std::mem::take(&mut self.wanted);
        let has_picture = |details: &Details| matches!(details, Details::Known(_, Some(_)));
        if self.details.values().filter(|it| has_picture(it)).count() > MAX_PICTURES {
            self.details.retain(|file, details| !has_picture(details) || wanted.contains(file));
        }
        let unread: HashSet<_> =
            wanted.iter().filter(|file| !self.details.contains_key(file)).cloned().collect();
        if self.quick.is_none() && !unread.is_empty() {
            let read = |file: StoredFile| (file.clone(), file.read_quickly());
            let read_all = move || Ok::<_, Infallible>(unread.into_iter().map(read).collect());
            self.quick = Some(Job::start(read_all));
        }
        let is_undecoded = |file: &_| matches!(self.details.get(file), Some(Details::Undecoded));
        if let Some(file) = wanted.into_iter().find(is_undecoded).filter(|_| self.slow.is_none()) {
            let game = game();
            self.slow = Some((file.clone(), Job::start(move || file.decode(&game))));
        }
    }

    fn take_results(&mut self, ctx: &Context) {
        let options = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Linear));
        for (file, found) in Job::take(&mut self.quick).into_iter().flatten().flatten() {
            let details = found.map_or(Details::Undecoded, |(label, picture)| {
                Details::Known(
                    label.into(),
                    picture.map(|it| ctx.load_texture("save", it, options)),
                )
            });
            self.details.insert(file, details);
        }
        if let Some(result) = self.slow.as_ref().and_then(|(_, job)| job.poll()) {
            let details =
                result.map_or_else(Details::Unreadable, |it| Details::Known(it.into(), None));
            self.details.extend(self.slow.take().map(|(file, _)| (file, details)));
        }
    }
}
