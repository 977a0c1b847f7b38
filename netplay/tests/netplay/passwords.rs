//! A host knows who may come in, and a client knows which host it has reached.

use std::cell::RefCell;
use std::rc::Rc;

use phalanx_netplay::transport::Output;

use crate::setup::*;

const PASSWORD: &str = "correct horse";

#[test]
fn only_the_right_password_gets_in_and_none_is_on_the_wire() {
    let mut net = host(4, host_bot().password(PASSWORD).wait(1).steps(100));
    let wire = Rc::new(RefCell::new(Vec::new()));
    let tapped = wire.clone();
    net.tap(move |_, output| {
        if let Output::Datagram(_, bytes) = output {
            tapped.borrow_mut().extend_from_slice(bytes);
        }
    });
    let right = join(&mut net, bot("Adelaide").password(PASSWORD), lossy());
    let wrong = join(&mut net, bot("Eve").password("correct donkey"), lossy());
    let missing = join(&mut net, bot("Fay"), lossy());
    net.finish();
    assert_agree(&net, &[right], 100);
    assert_eq!(refusal(&net, wrong), "the password is wrong");
    assert!(refusal(&net, missing).contains("none was given"));
    assert!([wrong, missing].iter().all(|&node| net.log(node).lobby.members.is_empty()));
    let carries = |text: &str| wire.borrow().windows(text.len()).any(|it| it == text.as_bytes());
    assert!(carries("Adelaide") && !carries("correct") && !carries("horse"));
}

#[test]
fn a_password_that_is_not_needed_does_no_harm() {
    let mut net = host(2, host_bot().wait(1).steps(10));
    let ada = join(&mut net, bot("Ada").password(PASSWORD), lan());
    net.finish();
    assert_agree(&net, &[ada], 10);
}

#[test]
fn one_who_keeps_guessing_must_wait_and_holds_up_nobody_else() {
    let mut net = host(3, host_bot().password(PASSWORD));
    let eve = join_in_turn(&mut net, bot("Eve").password("guess"), lan());
    let try_again = |net: &mut Net, password: &str| {
        net.restart(eve, client(net, HOST, bot("Eve").password(password)));
        net.run_for(ms(100));
        net.outcome(eve).failure.map(|failure| failure.to_string())
    };
    assert!((0..4).all(|_| try_again(&mut net, "guess").unwrap().contains("is wrong")));
    assert!(try_again(&mut net, PASSWORD).unwrap().contains("try again in 10 s"));
    let ada = join_in_turn(&mut net, bot("Ada").password(PASSWORD), lan());
    assert_eq!(seat(&net, ada), Some(1));
    net.run_for(seconds(10));
    assert_eq!(try_again(&mut net, PASSWORD), None);
}

#[test]
fn a_client_learns_the_hosts_key_and_refuses_a_host_with_another() {
    let [key, other] = [1, 2].map(|number| identity(number).public_key());
    let mut net = host(4, host_bot().identity(identity(1)).wait(2).steps(10));
    let first_use = join(&mut net, bot("Ada"), lan());
    let pinned = join(&mut net, bot("Bob").host_key(key), lan());
    let misled = join(&mut net, bot("Cy").host_key(other), lan());
    net.finish();
    assert_agree(&net, &[first_use, pinned], 10);
    assert_eq!(count!(net, first_use, Event::Admitted { host, .. } if *host == key), 1);
    let failure = net.outcome(misled).failure;
    let Some(Failure::WrongHost { expected, found }) = failure else { panic!("{failure:?}") };
    assert_eq!((expected, found), (other, key));
    assert_eq!(count!(net, HOST, Event::Joined { .. }), 2);
}

#[test]
fn a_client_does_not_reconnect_to_another_host_at_the_same_address() {
    let mut net = host(2, host_bot().wait(1));
    let ada = join(&mut net, bot("Ada").reconnect(seconds(15)), lan());
    run_to(&mut net, ada, 20);
    net.restart(HOST, host_of(phalanx_orchard::start(2, 7).into(), host_bot().wait(1)));
    net.run_until(|net| net.has_ended(ada));
    assert!(net.outcome(ada).failure.unwrap().to_string().contains("the host's key is"));
    assert_eq!(count!(net, HOST, Event::Joined { .. }), 0);
}
