//! A mod's assets, between real processes.

use crate::process::Folder;

const RED: &[u8] = include_bytes!("../../../../tests/assets/red.png");
const GREY: &[u8] = include_bytes!("../../../../tests/assets/grey.png");

#[test]
fn a_joiner_with_a_cosmetic_mod_gets_the_hosts_art_and_its_edits_and_stays_in_step() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    folder.run("mod new m").assert_status(0);
    folder.write("m/art/sky.png", RED);
    folder.write("m/looks.toml", "backdrop = 'art/sky.png'");
    elsewhere.write("paint/mod.toml", "name = 'paint'\nversion = '1'\ncosmetic = true");
    elsewhere.write("paint/a.toml", "[[patch.ship_type]]\nname = 'dart'\nhull = 9");
    elsewhere.run("join 127.0.0.1:1 --mod nowhere").assert_error(2, &["nowhere"]);
    elsewhere.run("join 127.0.0.1:1 --mod paint").assert_error(2, &["a.toml:3:1", "hull"]);
    elsewhere.write("paint/a.toml", "[[patch.ship_type]]\nname = 'dart'\nimage = 'a.png'");
    elsewhere.write("paint/a.png", RED);

    let mut host = folder.start("host m --mod m --wait 1 --listen 127.0.0.1:0 --json");
    let mut client = elsewhere.join(&mut host, "--mod paint --json");
    for image in [RED, GREY] {
        folder.write("m/art/sky.png", image);
        client.wait_for(|_| {
            let copies = elsewhere.path("home/cache/mods").read_dir().ok()?.flatten();
            let mut skies =
                copies.filter_map(|it| std::fs::read(it.path().join("art/sky.png")).ok());
            skies.any(|sky| sky == image).then_some(())
        });
    }
    client.terminate();
    assert_eq!(client.succeed().json()["desyncs"], 0);
    host.terminate();
    host.succeed();
}
