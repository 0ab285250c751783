use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::Desk;

fn town() -> Desk {
    let desk = Desk::new();
    desk.json("generate --towers 250 --hubs 4 --out town");
    desk
}

/// A run of an hour that has saved its first design.
fn long_run(desk: &Desk) -> Child {
    let mut child = desk
        .command("design town --time 1h --out out --json")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !desk.path("out/town.txt").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn the_example_leaves_a_design_and_a_self_contained_page() {
    let desk = Desk::new();
    let result = desk.json("design --example --time 200ms");
    assert_eq!(result["instances"][0]["cost"], result["total"]);
    let (design, page) = (desk.read("ringwright-out/example.txt"), desk.read("ringwright-out/example.html"));
    assert_eq!(page.matches("<tr data-loop").count(), design.matches('b').count());
    assert!(!page.contains("http") && !page.contains("src="));
}

#[test]
fn the_same_seed_and_threads_give_the_same_bytes() {
    let run = |seed: u32| {
        let desk = town();
        let result = desk.json(&format!("design town --iterations 150000 --threads 3 --seed {seed} --out out"));
        (result, desk.read("out/town.txt"), desk.read("out/town.html"))
    };
    assert!(run(1) == run(1));
    assert!(run(1) != run(2));
}

#[test]
fn counting_moves_changes_no_design() {
    let (desk, run) = (town(), "design town --iterations 50000 --threads 1");
    let counted = desk.run(&format!("{run} --out counted --count-moves")).stderr;
    let row = counted.lines().find(|line| line.starts_with("| cable job: found |")).expect(&counted);
    assert!(row.split(" | ").nth(1).unwrap().parse::<u64>().unwrap() >= 2, "{row}");
    assert!(!desk.run(&format!("{run} --out plain")).stderr.contains("| Move |"));
    assert_eq!(desk.read("counted/town.txt"), desk.read("plain/town.txt"));
}

#[test]
fn a_killed_run_leaves_a_valid_design() {
    for wait in [0, 45, 55, 160] {
        let desk = town();
        let mut child = long_run(&desk);
        std::thread::sleep(Duration::from_millis(wait));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(desk.json("check town out/town.txt")["valid"], true);
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_run_with_its_summary() {
    for signal in ["INT", "TERM"] {
        let desk = town();
        let child = long_run(&desk);
        std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        let summary: serde_json::Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(summary["total"], desk.json("check town out/town.txt")["cost"]);
        assert!(desk.path("out/town.html").exists());
    }
}

#[test]
fn a_stored_design_is_kept_until_beaten_and_moved_aside_if_it_no_longer_fits() {
    let desk = town();
    let good = desk.json("design town --iterations 100000 --out out")["total"].clone();
    let text = desk.read("out/town.txt");
    assert_eq!(desk.json("design town --iterations 1 --out out")["total"], good);
    assert_eq!(desk.read("out/town.txt"), text);

    let ran = desk.run("design town --iterations 1 --max-chain 0 --out out");
    assert!(ran.stderr.contains("town.txt.1.old"), "{}", ran.stderr);
    assert_eq!(desk.read("out/town.txt.1.old"), text);
    desk.json("check town out/town.txt --max-chain 0");

    desk.write("out/town.txt", "notes");
    desk.json("design town --iterations 1 --out out");
    assert_eq!([desk.read("out/town.txt.1.old"), desk.read("out/town.txt.2.old")], [&text, "notes"]);
}

#[test]
fn a_run_continues_from_its_own_output() {
    let desk = town();
    let first = desk.json("design town --iterations 5000 --out out")["total"].as_i64();
    assert!(desk.json("design town --iterations 50000 --out out --start out/town.txt")["total"].as_i64() < first);
    desk.write("wrong.txt", "b 0 4\n");
    desk.refuses("design town --start wrong.txt", 1, &["wrong.txt", "missed"]);
}

#[test]
fn several_inputs_are_summed_and_a_target_ends_the_run() {
    let desk = town();
    desk.json("generate --towers 9 --out village");
    let result = desk.json("design town village --time 1h --target 999999999 --out out");
    let costs =
        ["town", "village"].map(|name| desk.json(&format!("check {name} out/{name}.txt"))["cost"].as_i64().unwrap());
    assert_eq!(result["total"], costs[0] + costs[1]);
    desk.refuses("design town ./town", 2, &["two inputs are named town"]);
}

#[test]
fn limits_that_admit_no_design_exit_1_and_touch_nothing() {
    let desk = town();
    desk.write("out/town.txt", "precious");
    desk.refuses("design town --max-chain 0 --loops-per-hub 1 --out out", 1, &["at most 120 of the 250 towers"]);
    assert_eq!(desk.read("out/town.txt"), "precious");
}

#[test]
fn an_input_is_never_overwritten() {
    let desk = Desk::new();
    desk.write("tour.txt", "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n");
    desk.refuses("design tour.txt --out .", 2, &["replace the input"]);
}

#[test]
fn check_exits_1_on_any_fault_in_a_readable_design() {
    let desk = town();
    desk.write("binary.txt", [0xff, 0, 0x80, b'\n']);
    desk.refuses("check town binary.txt", 1, &["line 1", "invalid"]);
    desk.refuses("check town absent.txt", 2, &["absent.txt"]);
}

#[cfg(unix)]
#[test]
fn a_name_stays_text_in_the_page() {
    let desk = Desk::new();
    desk.json("generate --towers 3 --out <img>");
    desk.json("design <img> --iterations 100 --out out");
    assert!(!desk.read("out/<img>.html").contains("<img>"));
}

#[test]
fn two_runs_in_one_folder_leave_the_better_design() {
    let desk = town();
    let costs = std::thread::scope(|scope| {
        let run = |moves: u64| {
            desk.json(&format!("design town --out out --iterations {moves} --seed {moves}"))["total"].as_i64()
        };
        [30_000, 300_000].map(|moves| scope.spawn(move || run(moves))).map(|run| run.join().unwrap())
    });
    assert_eq!(desk.json("check town out/town.txt")["cost"].as_i64(), costs[0].min(costs[1]));
}

#[test]
fn a_closed_pipe_or_an_unwritable_folder_ends_cleanly() {
    let desk = town();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = desk.command("design town --out out --iterations 1000");
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    desk.refuses("design town --out out/town.txt/below", 2, &["cannot create the folder"]);
    desk.json("check town out/town.txt");
}

/// A limit on the size of files fails a write as a full disk does.
#[test]
#[cfg(unix)]
fn a_failed_write_loses_no_design() {
    let desk = town();
    desk.json("design town --out out --iterations 0");
    let before = desk.read("out/town.txt");
    let script = r#"trap "" XFSZ; ulimit -f 0; exec "$0" design town --out out --iterations 50000"#;
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_ringwright")]).current_dir(desk.path("")).output().unwrap();
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("cannot write"),
        "{output:?}"
    );
    assert_eq!(desk.read("out/town.txt"), before);
}
