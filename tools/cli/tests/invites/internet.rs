//! A small internet of network namespaces: a relay, and homes behind routers.

use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde_json::Value;

use crate::process::{BUSY, Folder, Process};

pub(crate) const RELAY_IP: &str = "198.51.100.1";
const CORE: &str = "core";

/// As `docs/invites.md` has it, for a relay with no domain name.
const CERTIFICATE: &str = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
    -days 3650 -subj /CN=relay -addext basicConstraints=CA:FALSE -keyout default.key \
    -out default.crt -addext subjectAltName=IP:";
const RELAY_CONFIG: &str = r#"enable_quic_addr_discovery = true
enable_metrics = false

[tls]
cert_mode = "Manual"
"#;

/// How a router picks the public port of what leaves it. Either lets in only answers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Nat {
    /// It keeps the port, as most home routers do.
    Steady,
    /// It draws one for each destination, so the port that the relay sees is of no use to a peer.
    Random,
}

pub(crate) struct Internet {
    /// The start of each namespace's name.
    prefix: String,
    spaces: Vec<String>,
    folder: Folder,
    /// Each has its own identity.
    homes: Vec<Folder>,
    relay: Option<Child>,
}

impl Internet {
    /// A home behind each of these, numbered from 0, and a running relay.
    pub(crate) fn new(nats: &[Nat]) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let prefix =
            format!("phalanx-{}-{}", std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        let mut internet = Self {
            prefix,
            spaces: Vec::new(),
            folder: Folder::new(),
            homes: Vec::new(),
            relay: None,
        };
        internet.add_space(CORE);
        internet.shell(CORE, &format!(
            "ip link add wire up type bridge; ip address add {RELAY_IP}/24 dev wire; {CERTIFICATE}{RELAY_IP}"
        ));
        internet.folder.write("relay.toml", RELAY_CONFIG);
        nats.iter().for_each(|&nat| internet.add_home(nat));
        internet.start_relay();
        internet
    }

    /// Starts `phalanx` in a home. It trusts the relay if `line` has to do with one.
    pub(crate) fn start(&self, home: usize, line: &str) -> Process {
        let trust = format!("--relay-cert {}", self.folder.path("default.crt").display());
        self.start_untrusting(
            home,
            &format!("{line} {}", if line.contains("invite") { &trust } else { "" }),
        )
    }

    pub(crate) fn start_untrusting(&self, home: usize, line: &str) -> Process {
        let space = self.name(&format!("home{home}"));
        self.homes[home].start_by(&["ip", "netns", "exec", &space], line)
    }

    /// Starts `phalanx` on the relay's machine, which has a public address, or on a home's router.
    pub(crate) fn start_server(&self, router: Option<usize>, line: &str) -> Process {
        let space = self.name(&router.map_or(CORE.into(), |home| format!("router{home}")));
        self.folder.write("busy.toml", BUSY);
        self.folder.start_by(&["ip", "netns", "exec", &space], line)
    }

    /// Hosts `busy.toml` in home 0, and returns the code too.
    pub(crate) fn host(&self, options: &str) -> (Process, String) {
        let line = format!(
            "host busy.toml --invite --relay {RELAY_IP} --speed 2 --console --json {options}"
        );
        let mut host = self.start(0, &format!("{line} --threads 1"));
        let code = code(&mut host);
        (host, code)
    }

    pub(crate) fn join(&self, home: usize, code: &str, options: &str) -> Process {
        self.start(home, &format!("join {code} --bot --threads 1 --console --json {options}"))
    }

    /// The working folder of a home.
    pub(crate) fn folder(&self, home: usize) -> &Folder {
        &self.homes[home]
    }

    pub(crate) fn start_relay(&mut self) {
        let mut relay = self.command(CORE);
        self.relay = Some(
            relay.args(["iroh-relay", "-c", "relay.toml"]).env("RUST_LOG", "off").spawn().unwrap(),
        );
        for _ in 0..3000 {
            if !self.shell(CORE, "ss -Hlnt sport = 443").is_empty() {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("the relay does not start");
    }

    pub(crate) fn stop_relay(&mut self) {
        if let Some(mut relay) = self.relay.take() {
            let _ = relay.kill();
            let _ = relay.wait();
        }
    }

    /// Has a home's router drop the packets that match, in nftables' words, or with none, no more.
    pub(crate) fn block(&self, home: usize, matching: Option<&str>) {
        let rule = matching.map(|it| format!("nft add rule ip home blocked {it} drop"));
        let script = format!("nft flush chain ip home blocked; {}", rule.unwrap_or_default());
        self.shell(&format!("router{home}"), &script);
    }

    /// The bytes that a home's router has passed: in from other homes (`direct`), in from the relay
    /// (`relayed`), `out` to anywhere, or `astray` to neither the relay nor a home.
    pub(crate) fn bytes(&self, home: usize, counter: &str) -> u64 {
        let script = format!("nft --json list counter ip home {counter}");
        let json: Value = self.shell(&format!("router{home}"), &script).parse().unwrap();
        json["nftables"][1]["counter"]["bytes"].as_u64().unwrap()
    }

    fn add_home(&mut self, nat: Nat) {
        let number = self.homes.len();
        let (router, home) = (format!("router{number}"), format!("home{number}"));
        self.add_space(&router);
        self.add_space(&home);
        let (core, inside, public) = (self.name(CORE), self.name(&home), 10 + number);
        let ports = if matches!(nat, Nat::Random) { "fully-random" } else { "" };
        self.shell(&router, &format!(
            "ip link add wan up type veth peer {router} netns {core}
            ip link add lan up type veth peer lan netns {inside}
            ip -n {core} link set {router} up master wire
            ip address add 198.51.100.{public}/24 dev wan
            ip address add 10.0.{number}.1/24 dev lan
            ip route add default via {RELAY_IP}
            echo 1 >/proc/sys/net/ipv4/ip_forward
            nft -f - <<END
            table ip home {{
                counter direct {{}}
                counter relayed {{}}
                counter out {{}}
                counter astray {{}}
                chain blocked {{ type filter hook forward priority -1; }}
                chain input {{ type filter hook input priority 0; iifname wan drop; }}
                chain forward {{
                    type filter hook forward priority 0
                    ip daddr != {{ 198.51.100.0/24, 10.0.0.0/16 }} counter name astray drop
                    iifname lan counter name out accept
                    ct state != established drop
                    ip saddr != {RELAY_IP} counter name direct
                    ip protocol tcp counter name relayed
                }}
                chain leaving {{ type nat hook postrouting priority 100; oifname wan masquerade {ports}; }}
            }}\nEND"
        ));
        self.shell(
            &home,
            &format!(
                "ip link set lan up; ip address add 10.0.{number}.2/24 dev lan
            ip route add default via 10.0.{number}.1"
            ),
        );
        self.homes.push(Folder::new());
        self.homes[number].write("busy.toml", BUSY);
    }

    fn add_space(&mut self, space: &str) {
        let added = Command::new("ip").args(["netns", "add", &self.name(space)]).status();
        assert!(added.is_ok_and(|status| status.success()), "cannot make a network namespace");
        self.spaces.push(self.name(space));
        self.shell(space, "ip link set lo up");
    }

    fn name(&self, space: &str) -> String {
        format!("{}-{space}", self.prefix)
    }

    fn command(&self, space: &str) -> Command {
        let mut command = Command::new("ip");
        command.args(["netns", "exec", &self.name(space)]);
        command.current_dir(self.folder.path("")).stdin(Stdio::null());
        command
    }

    fn shell(&self, space: &str, script: &str) -> String {
        let output = self.command(space).args(["sh", "-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }
}

impl Drop for Internet {
    fn drop(&mut self) {
        self.stop_relay();
        for space in &self.spaces {
            let _ = Command::new("ip").args(["netns", "delete", space]).status();
        }
    }
}

/// Waits until a peer shows its invite code.
pub(crate) fn code(peer: &mut Process) -> String {
    const SHOWN: &str = "the invite code is ";
    peer.wait_to_hear(SHOWN);
    peer.wait_for(|it| Some(it.log("stderr").split_once(SHOWN)?.1.split_once('\n')?.0.into()))
}
