//! Finds fonts for the characters that the built-in ones lack, without making a frame wait.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use egui::epaint::text::{
    FallbackRequest, FontInsert, FontPriority, FontProvider, InsertFontFamily,
};
use egui::mutex::Mutex;
use egui::{Context, FontFamily, Plugin, Ui};

/// Adds the fonts that have been found since the last pass.
struct FoundFonts(Mutex<Receiver<FontInsert>>);

/// Asks the provider that `open` returns for each character that no font has. The provider lives on
/// a thread of its own, and is not opened until such a character is drawn.
pub(crate) fn use_fallback_fonts<P: FontProvider>(
    ctx: &Context,
    open: impl FnOnce() -> P + Send + 'static,
) {
    let ((ask, missing), (answer, found)) = (channel(), channel());
    std::thread::spawn(move || find_fonts(open, &missing, &answer));
    ctx.add_plugin(FoundFonts(Mutex::new(found)));
    ctx.add_font_provider(Arc::new(move |request: &FallbackRequest<'_>| {
        request.cluster.chars().take(1).for_each(|c| _ = ask.send(c));
        None
    }));
}

fn find_fonts<P: FontProvider>(
    open: impl FnOnce() -> P,
    missing: &Receiver<char>,
    found: &Sender<FontInsert>,
) {
    let Ok(first) = missing.recv() else { return };
    let (provider, mut asked, mut sent) = (open(), HashSet::new(), HashSet::new());
    for character in [first].into_iter().chain(missing).filter(|&it| asked.insert(it)) {
        let (cluster, family) = (&character.to_string(), &FontFamily::Proportional);
        let font = provider.font_for(&FallbackRequest { cluster, family });
        if let Some(font) = font.filter(|it| sent.insert(it.name.clone())) {
            let families = [FontFamily::Proportional, FontFamily::Monospace]
                .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
            _ = found.send(FontInsert { families: families.into(), ..font });
        }
    }
}

impl Plugin for FoundFonts {
    fn debug_name(&self) -> &'static str {
        "found fonts"
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        self.0.lock().try_iter().for_each(|font| ui.add_font(font));
    }
}
