//! The files of a match that was played by invite do not give away the way into it.

use crate::decoding::decoded;
use crate::internet::{Internet, Nat};

#[test]
fn no_recording_or_report_holds_the_code_or_an_address() {
    const FILES: &str = "--record kept/match.replay --reports kept --verbose";
    let internet = Internet::new(&[Nat::Steady, Nat::Steady]);
    let kept = [0, 1].map(|home| internet.folder(home).path("kept"));
    kept.iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
    let (mut host, code) = internet.host(&format!("--wait 1 {FILES}"));
    let mut guest = internet.join(1, &code, &format!("--corrupt ship@20 {FILES}"));
    guest.wait_to_hear("agrees with the host again");
    guest.wait_to_hear("the link is direct");
    host.type_in("/end");

    let private = [&code[code.len() - 20..], "198.51.100."];
    for (home, peer) in [host, guest].into_iter().enumerate() {
        // The host's terminal shows the code, and the guest's shows the host's address.
        assert!(peer.finish().assert_status(0).stderr.contains(private[home]));
        internet.folder(home).json("report --reports kept");
        let files = Vec::from_iter(kept[home].read_dir().unwrap().map(|it| it.unwrap().path()));
        assert_eq!(files.len(), 3, "a recording, a desync report and a bundle: {files:?}");
        for file in files {
            let content = decoded(&file);
            assert!(private.iter().all(|text| !content.contains(text)), "{file:?}");
        }
    }
}
