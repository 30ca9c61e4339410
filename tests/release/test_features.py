import numpy as np
import pytest

from sparring.serving.service import Service
from sparring.settings import Settings
from tests.release.frozen import FIXTURES, IN_FLOATS, MATCHES
from tests.support.in_process import Client, HandScheduler


@pytest.mark.parametrize("title", IN_FLOATS)
def test_the_graph_is_given_the_features_and_intent_that_the_release_gave_it(title):
    service = Service(Settings(models=(str(FIXTURES / MATCHES[title]["bundle"]),), max_bots=3))
    model, client, frames = service.models.find(None), Client(service), 0
    scheduler, batch = HandScheduler(model), model.pool.runner.batch
    for exchange in MATCHES[title]["exchanges"]:
        client.say(exchange["message"])
        scheduler.begin()
        fed = np.hstack([batch.features, batch.intent])[: len(batch)]
        then = np.frombuffer(exchange.get("fed", b""), "<f4").reshape(-1, fed.shape[1])
        np.testing.assert_allclose(fed, then, rtol=0, atol=1e-5)
        scheduler.end()
        frames += len(fed)
    assert frames > 50
