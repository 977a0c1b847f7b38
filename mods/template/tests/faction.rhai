// `phalanx mod test` runs each function whose name starts with `test_`, in a new match.

// Without this constant, the match is an empty arena for the factions "blue" and "red".
const SCENARIO = "newcomers";

fn test_the_faction_breeds_at_its_home() {
    act_as(faction("newcomers"));
    assert_eq(ships().len(), 0);
    wait(11);
    assert(ships().len() > 0, "it has no ships after 11 seconds");
}
