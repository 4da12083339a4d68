"""The usage of a team's collected home folders as one Parquet file, read on Dask.

python team.py usage.parquet homes/*
"""

import sys

import pandas as pd
from dask.distributed import Client

import agentscroll


def usage_of(history: agentscroll.History) -> pd.DataFrame:
    return history.tables().usage.to_pandas()


def write_usage(client: Client, homes: list[str], output: str) -> None:
    histories = [agentscroll.History(home) for home in homes]
    frames = client.gather(client.map(usage_of, histories, pure=False))
    usage = pd.concat(frames, keys=[str(it) for it in homes], names=["home"]).reset_index("home")
    # A session that was copied or forked to another machine repeats its model calls there.
    call = usage.origin_key.fillna(usage.session_key + " " + usage.message_id)
    usage[~usage.assign(call=call).duplicated(["call", "position"])].to_parquet(output, index=False)


if __name__ == "__main__":
    # `Client("scheduler:8786")` uses a cluster whose workers see the same folders.
    with Client() as client:
        write_usage(client, sys.argv[2:], sys.argv[1])
