//! Spaces of the user's own.

use ringwright::Budget;
use ringwright::attack::{self, Algorithm, Better, BlackBox, Field, Input, List, Options, Space};

use crate::support::Desk;

struct Function(fn(&[f64]) -> f64);

impl Algorithm for Function {
    fn name(&self) -> &str {
        "function"
    }

    fn score(&self, input: &Input) -> Option<f64> {
        Some(self.0(&input.0[0]))
    }
}

fn worst(field: Field, heuristic: fn(&[f64]) -> f64) -> (f64, Vec<f64>) {
    let space = Space::new(vec![List::new("items", 1, 8, vec![field])]).unwrap();
    let problem = BlackBox::new("test", space, Function(heuristic), Function(|_| 0.0), Better::Lower);
    let mut outcome = attack::attack(&problem, &Options::new(Budget::iterations(30_000)), |_| {}).unwrap();
    (outcome.score.gap, outcome.input.0.remove(0))
}

#[test]
fn limits_are_kept_and_results_are_shrunk() {
    let mut field = Field::whole("", 1, 9);
    (field.sum, field.is_distinct, field.is_sorted) = (Some([0.0, 20.0]), true, true);
    assert_eq!(worst(field.clone(), |items| items.iter().map(|item| item * item).sum()), (154.0, vec![3.0, 8.0, 9.0]));
    assert_eq!(worst(field, |items| items.len() as f64), (5.0, vec![1.0, 2.0, 3.0, 4.0, 5.0]));
    let is_hit = |items: &[f64]| f64::from(items.iter().any(|item| (0.28..0.32).contains(item)));
    assert_eq!(worst(Field::real("", 0.0, 1.0), is_hit), (1.0, vec![0.3]));
}

#[test]
fn a_mistake_in_a_space_gets_its_line() {
    let desk = Desk::new();
    for (list, line, cause) in [
        ("length = 3\nwhole = [5, 1]", "line 4", "least, most"),
        ("length = [4, 2]\nwhole = [1, 5]", "line 3", "length"),
        ("length = 3\nwhole = [1, 5]\nsum = [20, 30]", "line 5", "such a sum"),
        ("length = 3\nhole = [1, 5]", "line 4", "unknown field"),
        ("length = 3\n[lists.jobs.fields.size]\nreal = [1]", "line 5", "field size"),
    ] {
        desk.write("space.toml", format!("better = 'lower'\n[lists.jobs]\n{list}\n"));
        desk.refuses("attack space.toml", 2, &["space.toml", line, cause]);
    }
}

#[cfg(target_os = "linux")]
fn desk(answer: &str) -> Desk {
    let desk = Desk::new();
    let sides = "heuristic = 'sh own.sh --key hush'\nreference = 'sh zero.sh'\nbetter = 'lower'";
    desk.write("in/space.toml", format!("{sides}\n[lists.jobs]\nlength = [1, 4]\nwhole = [0, 9]\n"));
    desk.write("in/own.sh", format!("n=0; while read -r line; do n=$((n + 1)); {answer}; done\n"));
    desk.write("in/zero.sh", "while read -r line; do echo 0; done\n");
    desk
}

#[cfg(target_os = "linux")]
const ATTACK: &str = "attack in/space.toml --iterations 400 --threads 1 --out cases/r.json";

#[test]
#[cfg(target_os = "linux")]
fn programs_are_attacked_saved_continued_and_gated() {
    let desk = desk("case $line in *7*) echo 5;; *) echo 1;; esac");
    let result = desk.json(ATTACK);
    assert_eq!((&result["gap"], &result["input"]), (&5.into(), &serde_json::json!({"jobs": [7]})));
    assert!(
        !(desk.read("cases/r.json") + &desk.read("cases/r.html") + &desk.read("cases/r.record.json")).contains("hush")
    );
    assert_eq!(desk.json(&ATTACK.replace("400", "1")), result);
    desk.refuses("attack in/space.toml --replay cases --max-gap 4", 1, &["gap 5"]);
    desk.write("in/own.sh", desk.read("in/zero.sh"));
    assert_eq!(desk.json("attack in/space.toml --replay cases --max-gap 4")["passed"], true);
}

#[test]
#[cfg(target_os = "linux")]
fn a_failing_program_gets_a_message_and_its_input() {
    for (fault, phrase) in
        [("exit 3", "crashed"), ("sleep 60", "hangs"), ("echo soon", "not a number"), ("echo $n", "changed its answer")]
    {
        let desk = desk(&format!("case $line in *7*) {fault};; *) echo 0;; esac"));
        desk.refuses(&format!("{ATTACK} --heuristic-timeout 2"), 2, &["sh own.sh", phrase, "r.fault.json"]);
        assert!(desk.read("cases/r.fault.jsonl").contains('7'));
    }
    desk("echo null").refuses(ATTACK, 2, &["nothing is known"]);
}
