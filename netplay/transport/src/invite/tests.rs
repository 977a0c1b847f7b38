use phalanx_engine::codec;

use super::*;

fn invite(relay: Option<&str>) -> Invite {
    let key = std::array::from_fn(|place| (place * 37) as u8);
    Invite { key, relay: relay.map(|url| url.parse().unwrap()) }
}

fn cause(text: &str) -> String {
    assert!(Invite::looks_like_code(text), "{text}");
    text.parse::<Invite>().unwrap_err().to_string()
}

#[test]
fn a_code_holds_its_key_and_any_relay() {
    let names = (1..=92).map(|length| format!("https://{}", "r".repeat(length)));
    let relays: Vec<_> = names.chain(["http://[::1]:3340".into()]).collect();
    for invite in relays.iter().map(|url| Some(&url[..])).chain([None]).map(invite) {
        assert_eq!(invite.to_string().parse(), Ok(invite));
    }
}

/// A code that one release shows must be read by the next.
#[test]
fn a_code_keeps_its_form() {
    assert_eq!(
        invite(None).to_string(),
        "invite-00jmmvwm-q7f06a2d-eabvsr86-5d87b6nz-wg4jwmvr-kq1ee31h-asxxhm2e"
    );
}

#[test]
fn a_code_is_read_as_people_paste_it() {
    let invite = invite(Some("relay.example.org"));
    let code = invite.to_string();
    let (start, end) = code.split_at(30);
    for pasted in [
        code.to_uppercase(),
        code.replace('-', " "),
        code.replace('-', ""),
        code.replace('-', "\u{2011}\u{200b}"),
        code.replace('0', "O").replace('1', "l"),
        format!("\u{feff}  {start}\r\n{end}\r\n"),
        format!("> {start}\n> {end}"),
        format!("“{code}”."),
        format!("`{code}`"),
        format!("the invite code is {code}"),
        format!("Ada: phalanx join {code}"),
    ] {
        assert!(Invite::looks_like_code(&pasted), "{pasted}");
        assert_eq!(pasted.parse().as_ref(), Ok(&invite), "{pasted}");
    }
}

#[test]
fn every_typo_of_one_character_is_refused() {
    let code = invite(Some("relay.example.org")).to_string().replace('-', "");
    for place in "invite".len()..code.len() {
        let (before, (own, after)) = (&code[..place], code[place..].split_at(1));
        let others = "0123456789abcdefghjkmnpqrstvwxyz".chars().filter(|&it| !own.contains(it));
        let slips = others.map(String::from).chain([String::new(), own.repeat(2)]);
        for slip in slips {
            assert!(cause(&format!("{before}{slip}{after}")).contains("wrong, missing or extra"));
        }
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let code = invite(None).to_string();
    assert!(cause(&code[..40]).contains("cut short"));
    assert!(cause(&code[3..]).contains("does not start with \"invite-\""));
    assert!(cause(&format!("{}\u{1b}{}", &code[..18], &code[19..])).contains(r"2 has '\u{1b}'"));
    assert!(cause(&format!("{code}{}", "7".repeat(500))).contains("too long"));
}

#[test]
fn an_address_is_not_taken_for_a_code() {
    for address in ["invite", "invites-01", "invite-server.example.org", "[::1]:9", "moon", ""] {
        assert!(!Invite::looks_like_code(address), "{address}");
    }
}

#[test]
fn a_relay_is_named_in_any_usual_way() {
    for (text, url, is_loopback) in [
        (" HTTPS://Relay.Example.org/ ", "https://relay.example.org", false),
        ("relay.example.org:8443", "https://relay.example.org:8443", false),
        ("http://localhost:3340", "http://localhost:3340", true),
        ("https://[::1]", "https://[::1]", true),
    ] {
        let relay: RelayUrl = text.parse().unwrap();
        assert_eq!((&relay.to_string()[..], relay.is_loopback()), (url, is_loopback));
    }
    let long = "r".repeat(93);
    for text in ["", "ftp://a", "http://", "a/b", "a:0", "a:b", "::1", "u@a", "é", "80", &long] {
        assert!(text.parse::<RelayUrl>().is_err(), "{text}");
    }
}

#[test]
fn a_relay_that_comes_from_a_peer_is_checked_too() {
    let decode = |url: &str| codec::decode::<RelayUrl>(&codec::encode(&url)).ok();
    assert_eq!(decode("http://a"), "http://a".parse().ok());
    assert_eq!(decode("http://[::1%\u{1b}]"), None);
}
