//! Picking a save to load, or a recording to watch.

use std::path::{Path, PathBuf};

use egui::{ScrollArea, TextEdit, Ui, vec2};
use phalanx_app::{App, PlayArgs, home};
use phalanx_engine::files::Replay;

use crate::app::{Next, Shell, Start};
use crate::job::Job;
use crate::look::{widgets, words};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Saves,
    Replays,
}

pub(crate) struct Files {
    kind: Kind,
    /// Each file's path, display name, and a text giving its age and size. The newest is first.
    files: Vec<(PathBuf, String, String)>,
    picked: usize,
    /// A path that was typed or dropped on the window. It overrides the selection in the list.
    typed: String,
}

impl Files {
    pub(super) fn of(kind: Kind) -> Self {
        let paths = if kind == Kind::Saves { home::saves() } else { home::recordings() };
        let files = paths.into_iter().map(|path| {
            (path.clone(), words::capital(title(&path)), details(&path).unwrap_or_default())
        });
        Self { kind, files: files.collect(), picked: 0, typed: String::new() }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, shell: &Shell) -> Option<Next> {
        let (title, verb, none) = match self.kind {
            Kind::Saves => ("Load a game", "Load", "There is no save yet."),
            Kind::Replays => (
                "Replays",
                "Watch",
                "There is no replay yet. Every match that you play is recorded.",
            ),
        };
        if let Some(path) =
            ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        {
            self.typed = path.to_string_lossy().into_owned();
        }
        widgets::page(ui, title, vec2(820.0, 580.0), |ui| {
            let (back, mut opens) = widgets::footer(ui, |ui| {
                let back = super::back(ui);
                let edit = TextEdit::singleline(&mut self.typed)
                    .id(widgets::text_field_id("Path"))
                    .hint_text("Or type a file's path")
                    .margin(8);
                let edit = edit.desired_width(ui.available_width() - 180.0);
                let is_entered = widgets::is_entered(&ui.add(edit).accessible_name("Path"));
                let is_clicked = widgets::main_button(ui, verb, self.path().is_some()).clicked();
                (back, is_clicked || is_entered)
            });
            if self.files.is_empty() {
                ui.weak(none);
            }
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                for (place, (path, name, details)) in self.files.iter().enumerate() {
                    let is_picked = place == self.picked && self.typed.is_empty();
                    let response = widgets::list_entry(ui, name, details, is_picked)
                        .on_hover_text(path.to_string_lossy());
                    if response.clicked() {
                        (self.picked, self.typed, opens) =
                            (place, String::new(), response.double_clicked());
                    }
                }
            });
            back.or(self.path().filter(|_| opens).map(|path| self.open(path, shell)))
        })
    }

    /// The chosen path. Quotes are stripped, because file managers add them to copied paths.
    fn path(&self) -> Option<PathBuf> {
        match self.typed.trim().trim_matches(['"', '\'']) {
            "" => self.files.get(self.picked).map(|file| file.0.clone()),
            typed => Some(typed.into()),
        }
    }

    fn open(&self, path: PathBuf, shell: &Shell) -> Next {
        let app = shell.app.clone();
        if self.kind == Kind::Replays {
            let open = move || Replay::open(app.game(), &path).map(Box::new).map(Start::Replay);
            return Next::Open(Job::start(open));
        }
        let mut plan = PlayArgs::new(&path);
        plan.name = Some(shell.settings.name.clone());
        Next::play(move || app.solo(&plan))
    }
}

/// A file's display name, without the time and numbers that prefix the game's generated names.
pub(super) fn title(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let label = stem.strip_prefix("phalanx-").and_then(|rest| rest.splitn(3, '-').nth(2));
    match (label, path.extension().and_then(|it| it.to_str())) {
        (Some(label), Some("save")) => format!("{} (autosave)", label.replace(".step", ", step ")),
        (Some(label), Some("report")) => format!("Report: {}", label.replace('-', " ")),
        (Some(label), _) => label.replace("-step-0", "").replace("-step-", ", from step "),
        (None, _) => stem.into_owned(),
    }
}

fn details(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    let age = file.modified().ok()?.elapsed().unwrap_or_default();
    let age = match age.as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    };
    Some(format!("{age}, {} KB", words::count(file.len().div_ceil(1000))))
}
