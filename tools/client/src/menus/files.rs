//! Picking a save to load or a recording to watch, and deleting them.

use std::path::PathBuf;

use egui::{Grid, Key, Label, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};
use phalanx_app::{App, PlayArgs, home};
use phalanx_engine::files::Replay;

use super::new_match::NewMatch;
use super::{Menu, file_card};
use crate::app::{Next, Shell, Start};
use crate::job::Job;
use crate::look::{self, widgets, words};
use crate::saves::{self, Details, Index, StoredFile};

const ROW_HEIGHT: f32 = 62.0;
const DETAILS_WIDTH: f32 = 400.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Saves,
    Replays,
}

pub(crate) struct Files {
    kind: Kind,
    /// Each file, with its name in lower case for the search. The newest is first.
    files: Vec<(StoredFile, String)>,
    index: Index,
    search: String,
    /// The place of the selected file among those that the search has found.
    picked: usize,
    /// A path that was typed or dropped on the window. It overrides the selection in the list.
    typed: String,
    /// The file that the player has asked to delete, and its name, until they confirm it.
    to_delete: Option<(StoredFile, String)>,
}

impl Files {
    pub(super) fn of(kind: Kind) -> Self {
        saves::remove_stale_labels();
        let paths = if kind == Kind::Saves { home::saves() } else { home::recordings() };
        let files = paths.into_iter().map(|path| {
            let name = file_card::name(&path, None).to_lowercase();
            (StoredFile::at(path), name)
        });
        let (index, search, typed) = Default::default();
        Self { kind, files: files.collect(), index, search, picked: 0, typed, to_delete: None }
    }

    pub(super) fn ui(&mut self, ui: &mut Ui, shell: &mut Shell) -> Option<Next> {
        let (title, verb) = match self.kind {
            Kind::Saves => (tr!("Load a game"), tr!("Load")),
            Kind::Replays => (tr!("Replays"), tr!("Watch")),
        };
        if let Some(path) =
            ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))
        {
            self.typed = path.to_string_lossy().into_owned();
        }
        let next = widgets::page(ui, title, vec2(1020.0, 640.0), |ui| {
            let (back, mut opens) = widgets::footer(ui, |ui| {
                let back = super::back(ui);
                let edit = TextEdit::singleline(&mut self.typed)
                    .id(widgets::text_field_id("Path"))
                    .hint_text(tr!("Or type a file's path"))
                    .margin(8);
                let edit = edit.desired_width(ui.available_width() - 180.0);
                let is_entered = widgets::is_entered(
                    &ui.add(crate::text::TextBox(edit)).accessible_name(tr!("Path")),
                );
                let is_clicked = widgets::main_button(ui, verb, self.path().is_some()).clicked();
                (back, is_clicked || is_entered)
            });
            if self.files.is_empty() {
                ui.weak(match self.kind {
                    Kind::Saves => tr!("There is no save yet."),
                    Kind::Replays => {
                        tr!("There is no replay yet. Every match that you play is recorded.")
                    }
                });
            } else {
                let hosts = super::side_panel(ui, "details", DETAILS_WIDTH, |ui| self.details(ui));
                opens |= self.list(ui);
                if let Some(path) = hosts {
                    let page = NewMatch::of_save(&shell.app, path);
                    return Some(Next::Menu(Menu::NewMatch(Box::new(page))));
                }
            }
            back.or(self.path().filter(|_| opens).map(|path| self.open(path, shell)))
        });
        self.confirm_deletion(ui, shell);
        self.index.end_frame(ui, || shell.app.game());
        next
    }

    /// The files whose names hold what is typed in the search field.
    fn found(&self) -> impl Iterator<Item = &StoredFile> {
        let search = self.search.trim().to_lowercase();
        self.files.iter().filter(move |it| it.1.contains(&search)).map(|it| &it.0)
    }

    /// Shows the search field and the files. Returns whether the player opened the selected one.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let search = TextEdit::singleline(&mut self.search).id(widgets::text_field_id("Search"));
        let search = search.hint_text(tr!("Search")).margin(5).desired_width(f32::INFINITY);
        if ui.add(crate::text::TextBox(search)).accessible_name(tr!("Search")).changed() {
            self.picked = 0;
        }
        let count = self.found().count();
        if count == 0 {
            ui.weak(tr!("No file has such a name."));
        }
        let (mut scroll, mut opens) = (ScrollArea::vertical().auto_shrink(false), false);
        if self.to_delete.is_none()
            && ui.memory(|it| it.focused().is_none() && it.top_modal_layer().is_none())
        {
            let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
                .map(|key| ui.input(|it| it.key_pressed(key)));
            opens = enter;
            if up || down {
                let moved = (self.picked + usize::from(down)).saturating_sub(up.into());
                self.picked = moved.min(count.saturating_sub(1));
                let top = self.picked as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y);
                scroll =
                    scroll.vertical_scroll_offset((top - ui.available_height() / 2.0).max(0.0));
            }
        }
        // Only the rows on the screen are made, so only their files are read.
        scroll.show_rows(ui, ROW_HEIGHT, count, |ui, rows| {
            let files = Vec::from_iter(self.found().skip(rows.start).take(rows.len()).cloned());
            for (place, file) in rows.zip(files) {
                let is_picked = place == self.picked && self.typed.is_empty();
                let size = vec2(ui.available_width() - 10.0, ROW_HEIGHT);
                let card =
                    file_card::card(ui, size, None, (&file, self.index.get(&file)), is_picked);
                if card.clicked() {
                    (self.picked, self.typed, opens) =
                        (place, String::new(), card.double_clicked());
                }
            }
        });
        opens
    }

    /// Shows the selected file. Returns its path if the player chose to host it.
    fn details(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let file = self.found().nth(self.picked).filter(|_| self.typed.is_empty())?.clone();
        let details = self.index.get(&file);
        let label = file_card::label(details);
        let name = file_card::name(&file.path, label);
        let size = vec2(DETAILS_WIDTH, DETAILS_WIDTH / file_card::ASPECT);
        let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
        file_card::picture(ui, rect, details);
        ui.add(Label::new(RichText::new(&name).size(20.0)).truncate());
        Grid::new("facts").min_col_width(90.0).min_row_height(18.0).show(ui, |ui| {
            for (heading, text) in facts(ui, &file, label).into_iter().filter(|it| !it.1.is_empty())
            {
                ui.colored_label(look::FAINT, heading);
                ui.scope(|ui| {
                    ui.set_width(DETAILS_WIDTH - 110.0);
                    ui.add(Label::new(text).truncate());
                });
                ui.end_row();
            }
        });
        if let Details::Unreadable(why) = details {
            widgets::error_text(ui, why);
        }
        let row = ui.horizontal(|ui| {
            let is_key_free = self.to_delete.is_none() && !ui.text_edit_focused();
            let is_pressed = is_key_free && ui.input(|input| input.key_pressed(Key::Delete));
            if ui.button(tr!("Delete")).clicked() || is_pressed {
                self.to_delete = Some((file.clone(), name));
            }
            if ui.button(tr!("Copy the path")).on_hover_text(file.path.to_string_lossy()).clicked()
            {
                ui.copy_text(file.path.to_string_lossy().into_owned());
            }
            self.kind == Kind::Saves && ui.button(tr!("Host it for others")).clicked()
        });
        row.inner.then_some(file.path)
    }

    fn confirm_deletion(&mut self, ui: &Ui, shell: &mut Shell) {
        let Some((file, name)) = self.to_delete.clone() else { return };
        let modal = widgets::modal("delete").show(ui, |ui| {
            ui.set_width(460.0);
            ui.heading(tr!("Delete this file?"));
            let size = vec2(460.0, ROW_HEIGHT);
            file_card::card(ui, size, None, (&file, self.index.get(&file)), false);
            ui.label(tr!("{name} will be deleted. This cannot be undone.", name));
            ui.add_space(8.0);
            let buttons = [tr!("Keep it"), tr!("Yes, delete")];
            ui.horizontal(|ui| buttons.map(|text| widgets::button(ui, text).clicked())).inner
        });
        let [keeps, deletes] = modal.inner;
        if keeps || deletes || widgets::is_dismissed(ui, &modal) {
            self.to_delete = None;
        }
        if !deletes {
            return;
        }
        // A match may have saved over it since the player was shown what it holds.
        let now = StoredFile::at(file.path.clone());
        if now != file && now.path.exists() {
            self.files.iter_mut().filter(|it| it.0 == file).for_each(|it| it.0 = now.clone());
            return shell.fail(tr!("{name} has changed since it was listed, and is not deleted. A running match may be using it.", name));
        }
        match phalanx_app::delete(&file.path) {
            Ok(()) => self.files.retain(|it| it.0 != file),
            Err(why) => shell.fail(why),
        }
        self.picked = self.picked.min(self.found().count().saturating_sub(1));
    }

    /// The chosen path. Quotes are stripped, because file managers add them to copied paths.
    fn path(&self) -> Option<PathBuf> {
        match self.typed.trim().trim_matches(['"', '\'']) {
            "" => self.found().nth(self.picked).map(|file| file.path.clone()),
            typed => Some(typed.into()),
        }
    }

    fn open(&self, path: PathBuf, shell: &Shell) -> Next {
        if self.kind == Kind::Saves {
            return load(path, shell);
        }
        let game = shell.app.game();
        Next::Open(Job::start(move || Replay::open(game, &path).map(Box::new).map(Start::Replay)))
    }
}

/// Continues a save alone.
pub(super) fn load(path: PathBuf, shell: &Shell) -> Next {
    let (app, mut plan) = (shell.app.clone(), PlayArgs::new(path));
    plan.name = Some(shell.settings.name.clone());
    Next::play(move || app.solo(&plan))
}

/// The headings and the texts of a file's details. A text is empty if it does not apply.
fn facts(ui: &Ui, file: &StoredFile, label: Option<&saves::Label>) -> [(&'static str, String); 6] {
    let text = |of: &dyn Fn(&saves::Label) -> String| label.map(of).unwrap_or_default();
    let (age, size) = (file_card::age(file), words::count(file.bytes.div_ceil(1000)));
    let difficulty = |it: &saves::Label| Some(crate::assets::title(ui, it.difficulty.as_ref()?));
    [
        (tr!("Scenario"), text(&|it| crate::text::term(&it.title))),
        (tr!("Game time"), text(&|it| words::clock(it.tick))),
        (tr!("Difficulty"), text(&|it| difficulty(it).unwrap_or_default())),
        (tr!("Players"), text(&|it| crate::text::list(&it.players))),
        (tr!("Mods"), text(&|it| crate::text::list(it.mods.iter().map(words::capital)))),
        (tr!("Written"), tr!("{age}, {size} KB", age, size)),
    ]
}
