//! Assets reach the members who lack them, and never hold up the match.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use phalanx_engine::Game;
use phalanx_netplay::{Asset, AssetStore};

use crate::setup::*;

/// The assets that the match lists.
type List = Arc<Mutex<Vec<Asset>>>;

#[derive(Default)]
struct Store {
    list: List,
    files: Mutex<BTreeMap<[u8; 32], Arc<[u8]>>>,
    /// The name of each asset that it was given, including those that it refused.
    given: Mutex<Vec<String>>,
}

impl AssetStore<Orchard> for Store {
    fn list(&self, _: &<Orchard as Game>::World) -> Vec<Asset> {
        self.list.lock().unwrap().clone()
    }

    fn read(&self, asset: &Asset) -> Option<Arc<[u8]>> {
        self.files.lock().unwrap().get(&asset.sha256).cloned()
    }

    fn keep(&self, asset: &Asset, content: Vec<u8>) -> Result<(), String> {
        self.given.lock().unwrap().push(asset.name.clone());
        if asset.name == "bad" {
            return Err("it is bad".into());
        }
        self.files.lock().unwrap().insert(asset.sha256, content.into());
        Ok(())
    }
}

impl Store {
    /// Adds a file of this size, whose content follows from its name, and lists it.
    fn add(&self, name: &str, bytes: u32) -> Asset {
        let content = Vec::from_iter(name.bytes().chain(0..=250).cycle().take(bytes as usize));
        let sha256 = ring::digest::digest(&ring::digest::SHA256, &content).as_ref().try_into();
        let asset = Asset { name: name.into(), sha256: sha256.unwrap(), bytes };
        self.files.lock().unwrap().insert(asset.sha256, content.into());
        self.list.lock().unwrap().push(asset.clone());
        asset
    }

    /// An empty store on another machine in the same match.
    fn elsewhere(&self) -> Arc<Self> {
        Arc::new(Self { list: self.list.clone(), ..Self::default() })
    }

    fn has_all_of(&self, other: &Self) -> bool {
        *self.files.lock().unwrap() == *other.files.lock().unwrap()
    }
}

fn serving(store: &Arc<Store>, last: u64) -> Net {
    host(4, HostOptions::new().player("Host").steps(last).assets(store.clone()))
}

#[test]
fn players_streamers_and_spectators_fetch_through_loss_and_a_second_join_fetches_nothing() {
    let original = Arc::new(Store::default());
    original.add("large", 200_000);
    (0..40).for_each(|number| drop(original.add(&format!("small {number}"), 300)));
    let mut net = serving(&original, 400);
    let stores = [(); 3].map(|()| original.elsewhere());
    let options = [bot("Ada"), bot("Bob").stream(), ClientOptions::new("Cy").spectate()];
    let nodes = Vec::from_iter(
        options
            .into_iter()
            .zip(&stores)
            .map(|(it, to)| join(&mut net, it.assets(to.clone()), lossy())),
    );
    run_to(&mut net, nodes[0], 1);
    assert!(!stores[0].has_all_of(&original), "the join does not wait for them");
    run_to(&mut net, HOST, 350);
    assert!(stores.iter().all(|store| store.has_all_of(&original)));

    let again = join(&mut net, ClientOptions::new("Di").assets(stores[0].clone()), lan());
    net.finish();
    assert_agree(&net, &[nodes[0], nodes[2], again], 400);
    assert_eq!(stores[0].given.lock().unwrap().len(), 41);
    assert!(net.stats(again).bytes_in < 50_000, "{:?}", net.stats(again));
}

#[test]
fn a_forged_asset_is_never_kept_and_a_refused_one_is_not_fetched_again() {
    let original = Arc::new(Store::default());
    let [forged, _, good] = ["forged", "bad", "good"].map(|name| original.add(name, 5000));
    let real = original.files.lock().unwrap().insert(forged.sha256, vec![7; 5000].into());
    let (mut net, store) = (serving(&original, 300), original.elsewhere());
    join(&mut net, ClientOptions::new("Ada").assets(store.clone()), lan());
    net.run_for(seconds(10));
    assert_eq!(*store.given.lock().unwrap(), ["bad", "good"]);
    assert_eq!(store.read(&good), original.read(&good));

    original.files.lock().unwrap().insert(forged.sha256, real.unwrap());
    finish_in_agreement(&mut net, 300);
    assert_eq!(*store.given.lock().unwrap(), ["bad", "good", "forged"]);
}

#[test]
fn a_host_serves_an_asset_only_once_its_match_lists_it() {
    let original = Arc::new(Store::default());
    let private = original.add("private", 100);
    let wanted = Arc::new(Mutex::new(std::mem::take(&mut *original.list.lock().unwrap())));
    let store = Arc::new(Store { list: wanted, ..Store::default() });
    let mut net = serving(&original, 300);
    join(&mut net, ClientOptions::new("Ada").assets(store.clone()), lan());
    net.run_for(seconds(5));
    assert_eq!(store.read(&private), None);

    let later = original.add("later", 100);
    store.list.lock().unwrap().push(later.clone());
    net.run_for(seconds(2));
    assert!(store.read(&later).is_some() && store.read(&private).is_none());
}

#[test]
fn a_transfer_keeps_to_its_rate_and_delays_no_turn() {
    let original = Arc::new(Store::default());
    let music = original.add("music", 3 << 20);
    let (mut net, store) = (serving(&original, 100), original.elsewhere());
    let ada = join(&mut net, ClientOptions::new("Ada").assets(store.clone()), lan());
    net.run_until(|net| net.has_ended(ada) || store.read(&music).is_some());
    assert!((ms(2800)..seconds(8)).contains(&net.now()), "{:?}", net.now());
    finish_in_agreement(&mut net, 100);
    assert!(net.stats(ada).longest_gap_ms < 150, "{:?}", net.stats(ada));
}

#[test]
fn a_new_host_goes_on_with_a_transfer() {
    let original = Arc::new(Store::default());
    let music = original.add("music", 1 << 20);
    let (mut net, [heirs, store]) =
        (serving(&original, 300), [(); 2].map(|()| original.elsewhere()));
    join_in_turn(&mut net, heir("Ada").assets(heirs.clone()), lan());
    run_to(&mut net, HOST, 50);
    let bob = join(&mut net, ClientOptions::new("Bob").assets(store.clone()), lan());
    net.run_until(|net| net.stats(bob).bytes_in > 300_000);
    net.stop(HOST);
    net.run_until(|net| net.has_ended(HOST));
    assert_eq!(store.read(&music), None);
    net.run_for(seconds(5));
    assert!(store.has_all_of(&original));
    assert!(net.stats(bob).bytes_in < 1_250_000, "{:?}", net.stats(bob));
}
