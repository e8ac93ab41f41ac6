# Paste this at https://api.slack.com/apps: Create New App, From a manifest.
display_information:
  name: Driftwatch
  description: Tells you when a production model has quietly stopped working.
features:
  bot_user:
    display_name: Driftwatch
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: false
  slash_commands:
    - command: /drift
      description: Ask about a model
      usage_hint: status | psi MODEL | perf MODEL | why MODEL | help
      should_escape: false
oauth_config:
  scopes:
    bot:
      - chat:write
      - commands
      - channels:history # to find a post whose answer was lost, so that it is not sent twice
      - groups:history # the same, in private channels
      - users:read # to refuse guests and people from other organisations
      # - usergroups:read # add it if approvers include user groups
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
