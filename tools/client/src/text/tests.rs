//! Tests of translation, of the order of right-to-left text, and of fallback fonts. The built-in
//! font draws each Arabic letter as a box, which is enough to tell where it is.

use std::sync::mpsc::channel;

use egui::epaint::text::{FallbackRequest, FontInsert};
use egui::text::CCursor;
use egui::{Event, FontDefinitions, Galley, Id, Key, Label, Shape, TextEdit, Ui, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;

fn use_table(table: &str) {
    set_translation(Translation::parse(table.as_bytes(), "test").unwrap().into());
}

fn harness<S>(state: S, show: impl FnMut(&mut Ui, &mut S) + 'static) -> Harness<'static, S> {
    let builder = Harness::builder().with_size(vec2(400.0, 300.0)).with_step_dt(0.02);
    let mut harness = builder.allow_missing_glyphs().build_ui_state(show, state);
    use_reading_order(&harness.ctx);
    harness.run_steps(2);
    harness
}

fn painted<S>(harness: &Harness<'_, S>) -> (egui::Pos2, Arc<Galley>) {
    let mut texts = harness.output().shapes.iter().filter_map(|it| match &it.shape {
        Shape::Text(text) => Some((text.pos, text.galley.clone())),
        _ => None,
    });
    texts.next().expect("a text is painted")
}

/// The words of each row of a label, from left to right.
fn shown(text: &str, width: f32, label: fn(Label) -> Label) -> String {
    let harness = harness(text.to_owned(), move |ui, text| {
        ui.set_width(width);
        ui.add(label(Label::new(&*text)));
    });
    let galley = painted(&harness).1;
    assert!(galley.rows.iter().all(|row| row.pos.x > -3.0 && row.rect().right() < width + 3.0));
    galley.text().into()
}

#[test]
fn values_are_filled_in_and_never_translated() {
    use_table(
        "'{count} ships' = '{count} Schiffe'\n\
         '{name} has {count} ships' = '{count} Schiffe hat {name} {x y}'\n\
         '{name} joins {role}' = '{name} kommt {role}'\n'with no seat' = 'ohne Platz'\n\
         'nobody can build a {name}' = 'niemand baut {name}'\ndart = 'Pfeil'",
    );
    for name in ["dart", "{count}", "with no seat"] {
        let text = tr!("{name} has {count} ships", name, count = 1 + 2);
        assert_eq!(text, format!("3 Schiffe hat {name} {{x y}}"));
        let joins = session_message(&format!("{name} joins with no seat"));
        assert_eq!(joins, format!("{name} kommt ohne Platz"));
    }
    assert_eq!(tr!("no ships"), "no ships");
    assert_eq!(refusal("nobody can build a dart"), "niemand baut Pfeil");
}

#[test]
fn arabic_words_run_leftwards_and_digits_and_latin_words_do_not() {
    let chat = |name, text| tr!("{name}: {text}", name, text);
    for (text, expected) in [
        ("واحد اثنان ثلاثة!".into(), "!ثلاثة اثنان واحد"),
        ("عندي ١٢ (سفن)".into(), "(سفن) ١٢ عندي"),
        (chat("Bob", "عندي 120 dart هنا"), "Bob: هنا dart 120 عندي"),
        (chat("أحمد علي", "5 ships"), "علي أحمد: 5 ships"),
        (list(["أحمد", "علي"]), "أحمد, علي"),
        ("أحمد has left".into(), "أحمد has left"),
    ] {
        assert_eq!(shown(&text, 380.0, Label::wrap), expected);
    }
    use_table("Settings = 'إعدادات'\n'Lent to {name}' = '{name} يلعب هنا'");
    assert_eq!(shown(&tr!("Lent to {name}", name = "Bob!"), 380.0, Label::wrap), "هنا يلعب Bob!");
}

#[test]
fn wrapped_and_shortened_arabic_keeps_its_first_words_first() {
    let text = "واحد اثنان ثلاثة أربعة خمسة ستة سبعة\n\nثمانية تسعة";
    let wrapped = shown(text, 110.0, Label::wrap);
    let read = wrapped.lines().flat_map(|row| row.split_whitespace().rev());
    assert!(wrapped.lines().count() > 3 && read.eq(text.split_whitespace()), "{wrapped}");
    let shortened = shown(text, 110.0, Label::truncate);
    assert!(shortened.starts_with('…') && shortened.ends_with(" واحد"), "{shortened}");
}

#[test]
fn the_caret_follows_arabic_and_a_password_stays_hidden() {
    let text_box = |is_password| {
        harness(String::new(), move |ui, text| {
            let edit = TextEdit::singleline(text).id(Id::unique("box")).password(is_password);
            ui.add(TextBox(edit)).accessible_name("Box");
        })
    };
    let [mut plain, mut secret] = [false, true].map(text_box);
    for harness in [&mut plain, &mut secret] {
        harness.get_by_label("Box").focus();
        harness.event(Event::Text("اب جد".into()));
        harness.run_steps(3);
    }
    assert!(!bidi::has_rtl(&painted(&secret).1));

    let (corner, galley) = painted(&plain);
    let carets =
        Vec::from_iter((0..=5).map(|it| galley.pos_from_cursor(CCursor::new(it)).center()));
    assert!(carets.is_sorted_by(|a, b| a.x > b.x), "{carets:?}");
    plain.key_press(Key::ArrowRight);
    plain.event(Event::Text("1".into()));
    plain.run_steps(2);
    assert_eq!(plain.state(), "اب ج1د");

    let (pos, button) = (corner + vec2(150.0, 5.0), egui::PointerButton::Primary);
    for pressed in [true, false] {
        plain.event(Event::PointerButton { pos, button, pressed, modifiers: Default::default() });
    }
    plain.event(Event::Text("ه".into()));
    plain.run_steps(2);
    assert_eq!(plain.get_by_label("Box").value().unwrap(), "هاب ج1د");

    // An input method is asked for, and what it commits is typed.
    assert!(plain.output().platform_output.ime.is_some());
    plain.event(Event::Ime(egui::ImeEvent::Commit("艦隊".into())));
    plain.run_steps(2);
    assert_eq!(plain.state(), "ه艦隊اب ج1د");
}

#[test]
fn any_mixture_of_scripts_and_marks_is_laid_out() {
    let alphabet =
        Vec::from_iter("ابلَ ١2a(\n\r\t\u{200d}\u{202e}\u{2067}\u{2069}\u{2029}א艦-".chars());
    let mut harness = harness((String::new(), 0.0), |ui, (text, width)| {
        ui.add(TextBox(TextEdit::singleline(text))).accessible_name("Box").request_focus();
        ui.set_width(*width);
        ui.add(Label::new(&*text).truncate());
        ui.horizontal_wrapped(|ui| [ui.label("Before"), ui.label(&*text)]);
    });
    for seed in 0..150_u32 {
        let letter = |at| crate::art::hash_to_unit(seed * 64 + at) * alphabet.len() as f32;
        let text = (0..seed % 40).map(|at| alphabet[letter(at) as usize % alphabet.len()]);
        *harness.state_mut() = (text.collect(), seed as f32);
        harness.step();
        let texts = harness.output().shapes.iter().filter_map(|it| match &it.shape {
            Shape::Text(text) => Some(&text.galley),
            _ => None,
        });
        assert!(texts.flat_map(|it| &it.rows).all(|row| row.rect().is_finite()), "seed {seed}");
    }
}

#[test]
fn a_font_is_looked_for_only_when_needed_and_no_frame_waits_for_it() {
    let (opened, has_opened) = channel();
    let (release, is_released) = channel::<()>();
    let mut harness = harness("Ada", |ui, name| drop(ui.label(*name)));
    use_fallback_fonts(&harness.ctx, move || {
        opened.send(()).unwrap();
        is_released.recv().unwrap();
        |request: &FallbackRequest<'_>| {
            let data = FontDefinitions::default().font_data.pop_first()?.1;
            Some(FontInsert::new(request.cluster, Arc::unwrap_or_clone(data), Vec::new()))
        }
    });
    harness.run_steps(2);
    assert!(has_opened.try_recv().is_err());

    *harness.state_mut() = "한";
    harness.run_steps(2);
    has_opened.recv().unwrap();
    release.send(()).unwrap();
    let is_added = |_| {
        std::thread::sleep(std::time::Duration::from_millis(2));
        harness.step();
        harness.ctx.fonts(|fonts| fonts.definitions().font_data.contains_key("한"))
    };
    assert!((0..30_000).any(is_added));
}
