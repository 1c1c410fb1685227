"""examples/slurm tunes each problem in one task, and merges all the winners."""

import json


def test_tasks_share_the_problems_and_their_winners_are_merged(bare_desk):
    bare_desk.shell("examples/slurm/submit.sh 'my tuning' 3 --dtypes f32 --sizes 10,20,30")

    def sizes_in(database):
        shown = bare_desk.run("redux-tune", "show", "--json", "--db", f"my tuning/{database}")
        return sorted({winner["size"] for winner in json.loads(shown)["winners"]})

    assert sorted(sizes_in(f"task-{task}.db") for task in (1, 2, 3)) == [[10], [20], [30]]
    assert sizes_in("tuned.db") == [10, 20, 30]
