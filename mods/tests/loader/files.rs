//! A file loads the same in any common encoding, and any other file gets a clear error.

use std::fs;
use std::path::Path;

use phalanx_mods::Scenario;

use crate::probe::game;
use crate::{DUEL, assert_refused, changed, parse};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn every_encoding(text: &str) -> Vec<Vec<u8>> {
    let encoded = ["\n", "\r\n", "\r"].map(|line_end| {
        let plain = text.replace('\n', line_end);
        let marked = format!("\u{feff}{plain}");
        [
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            marked.into(),
            plain.into(),
        ]
    });
    encoded.concat()
}

fn cause(path: &Path) -> String {
    let error = Scenario::read(path, &game()).unwrap_err();
    assert!(error.to_string().starts_with(&format!("{}: ", path.display())));
    error.cause().to_owned()
}

#[test]
fn byte_order_marks_line_ends_and_utf16_change_nothing_not_even_an_error() {
    for text in
        [DUEL.to_owned(), changed("count", "cuont"), changed("name = \"Duel", "nmae = \"Duel")]
    {
        for bytes in every_encoding(&text) {
            assert_eq!(parse(bytes), parse(&text));
        }
    }
}

#[test]
fn other_encodings_get_a_line_and_a_cause() {
    let windows_1252: Vec<u8> = DUEL.replace('\n', "\r\n").chars().map(|c| c as u8).collect();
    assert_refused(
        windows_1252,
        20,
        &["not valid UTF-8", "Windows-1252", "Save the file as UTF-8"],
    );
    assert_refused(utf16(DUEL, u16::to_le_bytes), 1, &["UTF-16 with no byte order mark"]);
    let marked = format!("\u{feff}{DUEL}");
    let utf32: Vec<u8> = marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    assert_refused(utf32, 1, &["UTF-32"]);
    for tail in [&[b'x'][..], &[0x00, 0xd8]] {
        assert_refused(
            [&utf16(&marked, u16::to_le_bytes), tail].concat(),
            40,
            &["not valid UTF-16LE"],
        );
    }
}

#[test]
fn a_binary_file_is_reported_as_binary() {
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 1, &["binary"]);
    assert_refused(changed("hull", "\0\0\0\0"), 6, &["binary"]);
}

#[test]
fn a_file_reads_the_same_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("äny name.txt"), changed("name = \"Duel\"", ""));
    fs::write(&path, &text).unwrap();
    assert_eq!(Scenario::read(&path, &game()), Ok(parse(text).unwrap()));
}

#[test]
fn a_missing_file_a_folder_and_a_huge_file_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("duel.toml");
    assert_eq!(cause(&path), "there is no such file");
    assert_eq!(cause(folder.path()), "it is a folder, not a file");
    fs::File::create(&path).unwrap().set_len(64 << 20).unwrap();
    assert_eq!(cause(&path), "the file is past the limit of 8 MiB");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert_eq!(cause(&path), "it is a pipe or a device, not a file");
}
