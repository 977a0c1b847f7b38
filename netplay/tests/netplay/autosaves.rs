//! A host hands out a whole save at a steady pace of game time.

use phalanx_engine::files::Save;

use crate::setup::*;

pub(crate) fn autosaves(net: &Net, node: Node) -> Vec<&Save<Orchard>> {
    events!(net, node, Event::Autosave(save) => &**save)
}

fn ticks(net: &Net, node: Node) -> Vec<u64> {
    autosaves(net, node).iter().map(|save| save.frame.tick()).collect()
}

#[test]
fn only_a_host_that_is_asked_to_saves_and_not_while_paused() {
    let mut net = host(2, host_bot().wait(1).steps(250).autosave(2));
    let ada = join(&mut net, bot("Ada"), lan());
    run_to(&mut net, HOST, 50);
    net.issue(HOST, GameCommand::Pause);
    run_to(&mut net, HOST, 150);
    net.issue(HOST, GameCommand::Resume);
    net.finish();
    assert_eq!(ticks(&net, HOST), [40, 80, 120]);
    assert!(ticks(&net, ada).is_empty());

    let mut net = host(1, host_bot().steps(100).autosave(0));
    net.finish();
    assert!(ticks(&net, HOST).is_empty());
}

#[test]
fn a_match_goes_on_from_an_autosave_as_if_it_had_not_stopped() {
    let options = || host_bot().steps(190).autosave(3);
    let mut whole = host(1, options());
    whole.finish();

    let save = autosaves(&whole, HOST)[0].clone();
    let mut resumed = Harness::new(host_of(save, options()), 1);
    resumed.finish();
    assert_eq!(ticks(&resumed, HOST), [120, 180]);
    assert_eq!(resumed.log(HOST).checksums[&190], whole.log(HOST).checksums[&190]);
}
