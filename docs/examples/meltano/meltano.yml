# Needs tap-mysql and target-sqlite on PATH, and the source in TAP_MYSQL_URL.
# The files in plugins/ declare the programs' settings; ./define-plugins writes them.
default_environment: prod
environments:
- name: prod
send_anonymous_usage_stats: false

plugins:
  extractors:
  - name: tap-mysql
    variant: singer-mysql-sqlite
    config:
      # The names that pipelinewise-tap-mysql gives, which `select` patterns use too.
      stream_names: database-table
  # Rows go through files, and so get round Meltano's line-by-line relay.
  - name: tap-mysql-batch
    inherit_from: tap-mysql
    config:
      batch_config:
        storage:
          root: $MELTANO_PROJECT_ROOT/batches

  loaders:
  - name: target-sqlite
    variant: singer-mysql-sqlite
    config:
      database: $MELTANO_PROJECT_ROOT/warehouse.db

  mappers:
  - name: meltano-map-transformer
    namespace: meltano_map_transformer
    pip_url: meltano-map-transform==0.12.3
    executable: meltano-map-transform
    mappings:
    - name: hide-emails
      config:
        stream_maps:
          shop-customers:
            email: __NULL__
