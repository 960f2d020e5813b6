"""A bot on the generated stubs alone, as one in another language would be written.

Its arguments are its batch size, and what it does: play, flood, blank, far, or hang.
"""

import os
import queue
import sys
import time

import grpc

from referee.v1 import referee_pb2 as pb
from referee.v1.referee_pb2_grpc import RefereeServiceStub

max_turns, mode = int(sys.argv[1]), sys.argv[2]
outbox = queue.SimpleQueue()
join = pb.Join(protocol_version=1, token=os.environ["REFEREE_TOKEN"], max_turns=max_turns)
outbox.put(pb.PlayRequest(join=join))
stub = RefereeServiceStub(grpc.insecure_channel(os.environ["REFEREE_ADDRESS"]))


def send(*answers):
    outbox.put(pb.PlayRequest(answers=pb.Answers(answers=answers)))


for response in stub.Play(iter(outbox.get, None)):
    for end in response.game_ends.games:
        print("ended", end.game_id, end.seat, *end.scores, *end.places)
    turns = response.turns.turns
    assert len(turns) <= max(max_turns, 1)
    if turns and mode == "hang":
        print("hanging at", time.time())
        time.sleep(600)
    for _ in range(5000 if turns and mode == "flood" else 0):
        send()
    for turn in reversed(turns):
        if mode == "play":  # the second answer is stale, and must be ignored
            send(pb.Answer(turn_id=turn.id, move_index=0), pb.Answer(turn_id=turn.id, move_index=1))
        elif mode == "blank":
            send(pb.Answer(turn_id=turn.id))
        elif mode == "far":
            send(pb.Answer(turn_id=turn.id, move_index=len(turn.legal_moves)))
