"""SQL for whom a person works with, and for. The function `team_of` is in migration 0024."""


def charges_of(user_id: str) -> str:
    """The ids of those whom an assistant serves, as an array. It is empty for anyone else."""
    return f"""ARRAY(
        SELECT charge.id FROM users assistant, users charge
        WHERE assistant.id = {user_id} AND assistant.role = 'assistant'
          AND charge.role = 'participant' AND NOT charge.erased
          AND (cardinality(assistant.groups) = 0 OR charge.groups && assistant.groups))"""


CALLER = f"""
    u.id, u.name, u.role, u.groups AS own_groups, team_of(u.id) AS team_ids,
    {charges_of("u.id")} AS charges,
    ARRAY(SELECT unnest(team_of(id)) FROM unnest({charges_of("u.id")}) id) AS charges_teams"""
"""The columns of a `Caller`, from the user `u`."""
TEAM_IS_ADMITTED = """(u.token_hash IS NOT NULL OR EXISTS (
    SELECT FROM users mate WHERE mate.team = u.team AND mate.token_hash IS NOT NULL))"""
"""Whether user `u` or a teammate is not revoked, so that their bots play."""


def team_is_in(group: str) -> str:
    """Whether user `u` or a teammate is a participant in this group."""
    return f"""EXISTS (
        SELECT FROM users mate WHERE (mate.id = u.id OR mate.team = u.team)
        AND mate.role = 'participant' AND {group} = ANY(mate.groups))"""
