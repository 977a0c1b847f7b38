//! Opening the window, and saying what is missing when it will not open.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use eframe::NativeOptions;
use egui::{Ui, ViewportBuilder, ViewportCommand};
use egui_system_font_provider::SystemFontProvider;
use phalanx_app::terminal;
use phalanx_engine::Snapshot;
use phalanx_engine::files::Replay;
use phalanx_sim::SpaceWar;
use phalanx_space_war::{Ended, Session, SpaceWarApp};

use crate::app::{App, Start};
use crate::gpu::Renderer;
use crate::sound::Speaker;
use crate::{Settings, text};

const TITLE: &str = "Phalanx";
const NEEDS_OPENGL: &str = "the window needs OpenGL 3.3, or OpenGL ES 3";
const DRIVER_ADVICE: &str = "Install or update your graphics driver (on Debian or Ubuntu: libgl1, libegl1 and libgl1-mesa-dri)";
const LIBRARY_ADVICE: &str = "Check that the display is running, and that its libraries are installed (on Debian or Ubuntu: libxkbcommon-x11-0, libxcursor1 and libxi6)";

/// Creates the space war's window.
pub fn window(app: SpaceWarApp) -> Box<dyn phalanx_app::Window<SpaceWar>> {
    Box::new(Client(app))
}

struct Client(SpaceWarApp);

impl phalanx_app::Window<SpaceWar> for Client {
    fn play(&self, session: Session, close_at_end: bool) -> Result<Ended, String> {
        let ended = self.open(Start::Match { session, closes: close_at_end })?;
        Ok(ended.expect("the window started with a match"))
    }

    fn watch(&self, replay: Replay<SpaceWar>) -> Result<(), String> {
        self.open(Start::Replay(Box::new(replay))).map(drop)
    }

    fn compare(&self, sides: [(String, Snapshot<SpaceWar>); 2]) -> Result<(), String> {
        self.open(Start::Comparison(sides)).map(drop)
    }

    fn menu(&self) -> Option<Result<(), String>> {
        Some(self.open(Start::Menu).map(drop))
    }

    fn player_name(&self) -> Option<String> {
        Some(Settings::stored_name())
    }
}

impl Client {
    /// Runs the window until it is closed. Returns how the match that it started with ended, if it
    /// started with one. An error says what the machine lacks.
    fn open(&self, start: Start) -> Result<Option<Ended>, String> {
        let mut app = App::new(Settings::path(), self.0.clone(), start, Speaker::open());
        let shown = show(&mut app);
        let ended = app.close();
        shown.map(|()| ended)
    }
}

fn show(app: &mut App) -> Result<(), String> {
    let viewport = ViewportBuilder::default()
        .with_app_id("phalanx")
        .with_fullscreen(app.shell.settings.fullscreen);
    let viewport = viewport.with_inner_size([1280.0, 720.0]).with_min_inner_size([960.0, 600.0]);
    let mut options = NativeOptions { viewport, centered: true, ..NativeOptions::default() };
    options.glow_options.vsync = app.shell.settings.vsync;
    let (mut has_opened, window) = (false, Window { app, next_frame: Instant::now() });
    let create: eframe::AppCreator<'_> = Box::new(|cx: &eframe::CreationContext<'_>| {
        Renderer::install(cx.gl.as_deref().ok_or("there is no OpenGL context")?, &cx.egui_ctx)?;
        text::use_fallback_fonts(&cx.egui_ctx, SystemFontProvider::new);
        has_opened = true;
        Ok(Box::new(window))
    });
    // winit panics where one of its libraries is missing.
    match catch_unwind(AssertUnwindSafe(|| eframe::run_native(TITLE, options, create))) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(error @ (eframe::Error::Winit(_) | eframe::Error::WinitEventLoop(_)))) => {
            Err(format!("the display cannot be opened: {}. {LIBRARY_ADVICE}", last_part(&error)))
        }
        Ok(Err(eframe::Error::NoGlutinConfigs(..))) => {
            Err(format!("{NEEDS_OPENGL}, and no driver for it was found. {DRIVER_ADVICE}"))
        }
        Ok(Err(error)) => Err(format!("{NEEDS_OPENGL}: {}. {DRIVER_ADVICE}", last_part(&error))),
        Err(_) if has_opened => Err(
            "the window has failed through a bug; `phalanx report` bundles the match for a report"
                .into(),
        ),
        Err(_) => Err(format!("the window cannot be opened. {LIBRARY_ADVICE}")),
    }
}

/// Returns the last part of an error message. eframe's errors begin with the crates and source
/// lines that they passed through.
fn last_part(error: &eframe::Error) -> String {
    let text = error.to_string();
    text.rsplit(": ").next().unwrap_or_default().trim_end_matches(['.', '\n']).to_owned()
}

struct Window<'a> {
    app: &'a mut App,
    next_frame: Instant,
}

impl eframe::App for Window<'_> {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        // Sleep to cap the frame rate. A delayed repaint request would not work, because every
        // mouse movement triggers a repaint at once.
        std::thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        let period = Duration::from_secs(1) / self.app.shell.settings.frame_cap;
        self.next_frame = (self.next_frame + period).max(Instant::now());
        if terminal::is_interrupted() {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
        ctx.request_repaint();
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        ui.accesskit_node_builder(egui::accesskit_root_id(), |window| window.set_label(TITLE));
        self.app.ui(ui);
    }

    /// After Cmd-Q, macOS ends the process as soon as this returns, and `run_native` never does.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.app.end_match();
    }
}

#[cfg(test)]
mod tests {
    use phalanx_app::{PlayArgs, home};

    use super::*;

    #[test]
    fn the_match_is_saved_before_the_event_loop_returns() {
        let folder = tempfile::tempdir().unwrap();
        home::folder_or(crate::menus::tests::empty_home);
        let (mut plan, path) = (PlayArgs::new("skirmish"), folder.path().join("quit.save"));
        (plan.play.save, plan.name, plan.autosave) = (Some(path.clone()), Some("Quinn".into()), 0);
        let session = SpaceWarApp::default().solo(&plan).unwrap();
        while session.status().steps == 0 {
            assert!(session.is_running());
            std::thread::sleep(Duration::from_millis(10));
        }
        let (start, settings) = (Start::Match { session, closes: false }, folder.path().join("s"));
        let mut app = App::new(settings, SpaceWarApp::default(), start, Speaker::default());
        eframe::App::on_exit(&mut Window { app: &mut app, next_frame: Instant::now() }, None);
        assert!(path.exists());
        assert!(app.close().unwrap().result().is_ok());
    }
}
