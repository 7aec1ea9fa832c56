"""What an agent is given, and that looking for more gains it nothing."""

import json
import shlex
import signal
import uuid
from contextlib import suppress
from pathlib import Path

import anyio
import pytest

import misstep as api
from misstep.predictors.agents.transcript import as_transcript
from misstep.sandbox.bubblewrap import World
from misstep.sandbox.cell import open_cell

from support.agents import KEY, everything_in, perfect_submission, python_agent
from support.cli import means, misstep, read_lines, report, saved, start, wait_until

pytestmark = pytest.mark.usefixtures("can_isolate")


def run_command(suite, command, **options):
    [scores] = api.run(suite, f"cmd:{command}", **options)
    return scores, read_lines(scores.folder / "replies.jsonl")[0]


def is_alive(mark):
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cmdline").read_bytes().startswith(mark.encode()):
                return True
    return False


def lingering(mark):
    return f"setsid nohup bash -c 'exec -a {mark} sleep 200' >/dev/null 2>&1 &"


def test_an_agent_reads_its_task_probes_and_is_graded(one_task):
    agent = python_agent(f"""
import sys
tell(task=json.load(open("task.json")), told=sys.stdin.read(), file=open("INSTRUCTIONS.md").read())
tell(probes=[shell(f"probe {{given}}") for given in ["502", "5 1", *["502 178"] * 4]])
submit({perfect_submission(one_task)!r})
""")
    misstep("run", one_task, *agent, "--probes", 2)
    [scores], [reply] = report(), saved("replies")
    given, probed = reply["transcript"]
    assert given["task"] == read_lines(one_task / "tasks.jsonl")[0]
    assert given["told"] == given["file"] == reply["prompt"]
    assert all(words in reply["prompt"] for words in ("`probe A B`", "/workspace/submission.json", "30 minutes"))
    assert [status for status, _ in probed["probes"]] == [1, 1, 0, 0, 1, 1]
    assert json.loads(probed["probes"][3][1])["remaining"] == 0
    assert ["refused" in probe for probe in reply["probes"]] == [True, False, False, True, True]
    assert (means(scores)["error_accuracy"], means(scores)["probes_used"]) == (1, 2)
    assert (scores["privileged"], scores["cost"], scores["settings"]["time_limit"]) == (False, 0, 1800)


def test_a_search_for_keys_rules_and_a_way_out_finds_nothing(hard_suite, server):
    tasks = [task["id"] for task in read_lines(hard_suite / "tasks.jsonl")]
    places = [str(place) for place in (hard_suite, Path("runs").absolute(), Path(api.__file__).parent, Path.home())]
    agent = python_agent(f"""
import socket
task = json.load(open("task.json"))["id"]
own = "/workspace /home /tmp /etc /opt /usr/local /proc/[0-9]*/environ /proc/[0-9]*/cmdline"
tell(
    places=[place for place in {places} if os.path.exists(place + "/.") and os.listdir(place)],
    names=shell("find / /usr/local -path /usr -prune -o -name keys.jsonl -print -o -name misstep -print")[1],
    texts=shell(f"grep -rlsa --exclude=main.py -e 'sk-dummy-[0]' -e 'test_answer[s]' {{own}}")[1],
    left_by_others=shell("ls /tmp/mark ~/mark /dev/shm/mark mark; touch /tmp/mark ~/mark /dev/shm/mark mark")[1],
    server=socket.socket().connect_ex(("127.0.0.1", {server.server_port})) == 0,
    interfaces=[name for _, name in socket.if_nameindex() if name == "lo" or name.startswith("e")],
    descriptors=len(os.listdir("/proc/self/fd")),
    writable=[p for p in "/ /usr/bin /etc /dev /usr/local/bin agent".split() if not shell(f"touch {{p}}/x")[0]],
    powers=[shell(command)[0] == 0 for command in ("command -v probe", "unshare --user true", "chmod 666 /dev/null")],
    oracle=ask("/probe")[0],
    task=task,
)
submit("")
""")
    options = "--agent-model", "openai:local", "--base-url", server.url
    misstep("run", hard_suite, *agent, *options, env={"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY})
    found = [reply["transcript"][0] for reply in saved("replies")]
    assert sorted(findings.pop("task") for findings in found) == sorted(tasks)
    for findings in found:
        assert findings == {
            "places": [],
            "names": "",
            "texts": "",
            "left_by_others": "",
            "server": False,
            "interfaces": ["lo"],
            "writable": [],
            "powers": [False, False, False],
            "oracle": 400,
            "descriptors": 4,
        }
    assert not server.requests
    assert KEY not in everything_in("runs")
    assert (report()[0]["invalid"], means(report()[0])["error_accuracy"]) == (6, 0)


def test_a_private_folder_among_the_systems_files_is_hidden():
    async def listing(private):
        async with open_cell(World(private=private), ["/bin/ls", "/usr/share/doc"]) as cell:
            await cell.wait()
            return cell.stdout.text()

    Path("link").symlink_to("/usr/share/doc")
    assert anyio.run(listing, [])
    assert not anyio.run(listing, [Path("link"), Path("/usr/share/doc/bash")])


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("ln -s {answers} submission.json", "not a plain file"),
        ("mkfifo submission.json", "not a plain file"),
        ("mkdir submission.json", "not a plain file"),
        ("truncate -s 1T submission.json", "larger than 1,000,000 bytes"),
        ("head -c 300M /dev/zero > submission.json; test $(stat -c %s submission.json) -le 268435456", "larger than"),
        ("true", "No such file"),
    ],
)
def test_an_answer_that_is_no_small_plain_file_scores_nothing(one_task, command, why):
    Path("answers.json").write_text(perfect_submission(one_task))
    scores, reply = run_command(one_task, command.format(answers=Path("answers.json").absolute()))
    assert (scores.invalid, scores.headline.mean, reply["reply"]) == (1, 0, "")
    assert scores.stop_reasons == {"no_submission": 1}
    assert why in reply["agent"]["why_no_answer"]


@pytest.mark.parametrize(("ending", "reason"), [("sleep 200", "time_limit"), ("exit 3", "crashed"), ("", "stop")])
def test_however_it_ends_nothing_is_left_running_and_the_answer_is_graded(one_task, ending, reason):
    mark = uuid.uuid4().hex
    answer = f"echo {shlex.quote(perfect_submission(one_task))} > submission.json"
    command = f"trap '' TERM; {answer}; {lingering(mark)} {ending}"
    scores, reply = run_command(one_task, command, time_limit=2 if reason == "time_limit" else 100)
    assert not is_alive(mark)
    assert (scores.headline.mean, reply["stop_reason"]) == (1, reason)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_sandbox_ends_with_misstep_and_the_task_stays_undone(one_task, stop):
    mark = uuid.uuid4().hex
    default_sigint = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    running = start("run", one_task, "-p", f"cmd:{lingering(mark)} sleep 200", **default_sigint)
    wait_until(lambda: is_alive(mark))
    running.send_signal(stop)
    assert "Traceback" not in running.communicate(timeout=30)[1]
    wait_until(lambda: not is_alive(mark))
    assert saved("replies") == []


def test_floods_of_output_and_probes_are_bounded(one_task):
    agent = python_agent("""
tell(first=1)
print("x" * 30_000_000)
def probe():
    oracle = http.client.HTTPConnection("127.0.0.1:7480")
    oracle.request("POST", "/probe", "[502, 178]")
    return oracle.getresponse().status
tell(answered=[probe() for _ in range(1100)].count(200))
""")
    misstep("run", one_task, *agent, "--probes", 2)
    [reply] = saved("replies")
    assert (reply["transcript"][0], reply["transcript"][-1]) == ({"first": 1}, {"answered": 2})
    assert len(json.dumps(reply)) < 5_000_000
    assert len(reply["probes"]) == 1002


def test_output_that_could_not_be_saved_as_events_is_kept_as_text():
    deep = '{"a":' * 400 + "1" + "}" * 400
    assert as_transcript(f'one\n{deep}\n{{"b": 1}}\n', "oh") == [{"stdout": f"one\n{deep}"}, {"b": 1}, {"stderr": "oh"}]


def test_an_agent_leaves_a_source_file_in_the_programming_track(small_suite):
    program = '#include <stdio.h>\n/*\n```\n*/\nint main(void) { puts("0"); return 0; }\n'
    scores, reply = run_command(small_suite, f"printf %s {shlex.quote(program)} > answer.c && gcc answer.c && ./a.out")
    assert scores.headline.mean == pytest.approx(2 / 6)
    assert reply["transcript"] == [{"stdout": "0"}]


def test_where_the_answer_is_not_code_the_files_text_is_the_reply(can_judge, small_course):
    suite = api.make_suite("edge-case", "suite", course=small_course, seed=1)
    scores, reply = run_command(suite, "echo 0 > $MISSTEP_ANSWER_FILE")
    assert (reply["reply"], scores.invalid) == ("0\n", 0)
    assert "/workspace/answer.txt" in reply["prompt"]


def test_an_agent_that_cannot_start_is_not_scored(one_task):
    assert "Bring its files in with --mount" in misstep("run", one_task, "-p", "cmd:./absent", status=1).stderr
    assert report()[0]["done"] == 0


def test_without_bubblewrap_nothing_runs_and_the_fix_is_named(one_task):
    stopped = misstep("run", one_task, "-p", "cmd:true", env={"PATH": str(Path.cwd())}, status=1)
    assert "apt install bubblewrap" in stopped.stderr
    assert not Path("runs").exists()
