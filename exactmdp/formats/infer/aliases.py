"""The usual names for the parts of a model, at each level of nesting."""

from exactmdp.model.validate.vocabulary import OUTCOME_NAMES, TERMINAL_NAMES, Vocabulary

_DISCOUNT = "gamma beta discount_factor \u03b3 \u03b2"

MODEL = Vocabulary(
    version="",
    discount=_DISCOUNT,
    states="S state_names state_space",
    actions="A action_names action_space",
    transitions="P T transition transition_probabilities transition_probs transition_function "
    "transition_model probabilities kernel",
    matrices="transition_matrices",
    rewards="R reward reward_function",
    terminal=f"{TERMINAL_NAMES} terminal_state end_states",
    ends="",
    axes="",
    s_indices="",
    a_indices="",
    state_rewards="",
)
STATE = Vocabulary(
    name="id label state", terminal=TERMINAL_NAMES, reward="R", actions="transitions"
)
ACTION = Vocabulary(name="id label action", outcomes="transitions next successors", reward="R")
COLUMN = Vocabulary(
    state="from s source src from_state state_from current_state idstatefrom",
    action="a act idaction",
    **OUTCOME_NAMES,
    state_reward="",
    action_reward="",
    discount=_DISCOUNT,
)
