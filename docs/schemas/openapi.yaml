openapi: 3.1.0
info:
  title: Stackorder for Jenkins
  version: "1"
  description: >-
    What the caller may not see is not_found. A list is over when next_cursor is null, and not before, even if a page
    is short.
servers:
  - url: "{jenkins}/stackorder/v1"
    variables:
      jenkins: {default: "https://jenkins.example.com"}
security:
  - apiToken: []
paths:
  /me:
    get:
      operationId: getMe
      summary: The caller.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Me"}}}}
        default: {$ref: "#/components/responses/Error"}
  /overview:
    get:
      operationId: getOverview
      summary: The counts of all repositories.
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Counts"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos:
    get:
      operationId: listRepos
      summary: Repositories, by name.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/RepoPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{name}/graph:
    get:
      operationId: getGraph
      summary: The graph of a commit.
      parameters:
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/ref"
        - $ref: "#/components/parameters/run"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Graph"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{name}/runs:
    get:
      operationId: listRepoRuns
      summary: A repository's runs, newest first.
      parameters:
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/mode"
        - $ref: "#/components/parameters/pr"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/RunLinePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{name}/stacks:
    get:
      operationId: listRepoStacks
      summary: A repository's stacks, by key.
      parameters:
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/StackPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{name}/stacks/{key}/outputs:
    get:
      operationId: getOutputs
      summary: A stack's shared outputs, for the jobs of its readers and for administrators.
      security:
        - jobToken: []
        - apiToken: []
      parameters:
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/key"
        - {name: run, in: query, schema: {type: string}, description: "The run of the job that asks. Needed with a job's token."}
        - {name: reader, in: query, schema: {type: string}, description: "The stack of the job that asks. Needed with a job's token."}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Outputs"}}}}
        default: {description: Nothing is served., content: {application/json: {schema: {$ref: "#/components/schemas/OutputsError"}}}}
  /repos/{owner}/{name}/locks:
    get:
      operationId: listRepoLocks
      summary: A repository's locks.
      parameters:
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/LockPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /repos/{owner}/{name}/unapplied:
    get:
      operationId: listRepoUnapplied
      summary: The changes on a repository's default branch that are not applied.
      parameters:
        - $ref: "#/components/parameters/owner"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/UnappliedChangePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs:
    get:
      operationId: listRuns
      summary: All runs, newest first.
      parameters:
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/mode"
        - $ref: "#/components/parameters/pr"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/RunLinePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}:
    get:
      operationId: getRun
      summary: One run with its stacks.
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/stacks/{key}/plan:
    get:
      operationId: getPlan
      summary: The redacted plan text.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/key"
      responses:
        "200": {description: OK, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/stacks/{key}/diff:
    get:
      operationId: getDiff
      summary: The plan by resource.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/key"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Diff"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/stacks/{key}/log:
    get:
      operationId: getLog
      summary: The stack's redacted log.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/key"
      responses:
        "200": {description: OK, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/rerun:
    post:
      operationId: rerun
      summary: Makes a plan run again. Needs Job/Build.
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "202": {description: Accepted, content: {application/json: {schema: {$ref: "#/components/schemas/Rerun"}}}}
        default: {$ref: "#/components/responses/Error"}
  /stacks:
    get:
      operationId: listStacks
      summary: All stacks, by id.
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/StackPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /stacks/{stack}:
    get:
      operationId: getStack
      summary: One stack.
      parameters:
        - $ref: "#/components/parameters/stack"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Stack"}}}}
        default: {$ref: "#/components/responses/Error"}
  /stacks/{stack}/runs:
    get:
      operationId: listStackRuns
      summary: Its finished runs, newest first.
      parameters:
        - $ref: "#/components/parameters/stack"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/MarkPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /stacks/{stack}/resources:
    get:
      operationId: listResources
      summary: Its resources, by address.
      parameters:
        - $ref: "#/components/parameters/stack"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ResourcePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /stacks/{stack}/unlock:
    post:
      operationId: unlockStack
      summary: Frees its lock, unless it is being applied. Needs Stackorder/Unlock.
      parameters:
        - $ref: "#/components/parameters/stack"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Unlock"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Released"}}}}
        default: {$ref: "#/components/responses/Error"}
  /locks:
    get:
      operationId: listLocks
      summary: All locks.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/LockPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /unlock:
    post:
      operationId: unlock
      summary: Frees locks, unless one of the stacks is being applied. Needs Stackorder/Unlock.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/UnlockSeveral"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Released"}}}}
        default: {$ref: "#/components/responses/Error"}
  /approvals:
    get:
      operationId: listApprovals
      summary: The approvals that applies wait for.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ApprovalPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /unapplied:
    get:
      operationId: listUnapplied
      summary: The changes on default branches that are not applied.
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/UnappliedChangePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /resources:
    get:
      operationId: findResources
      summary: The resources whose id or ARN is q, or whose address holds q. Without q the list is empty.
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/FoundResourcePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /modules:
    get:
      operationId: listModules
      summary: Modules, by key.
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ModulePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /modules/{module}:
    get:
      operationId: getModule
      summary: One module.
      parameters:
        - $ref: "#/components/parameters/module"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Module"}}}}
        default: {$ref: "#/components/responses/Error"}
  /audit:
    get:
      operationId: listAudit
      summary: The audit log, newest first. Needs Stackorder/ViewAudit.
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/repo"
        - $ref: "#/components/parameters/actor"
        - $ref: "#/components/parameters/action"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/AuditEntryPage"}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    apiToken: {type: http, scheme: basic, description: A Jenkins user and its API token.}
    jobToken: {type: http, scheme: bearer, description: The token that Stackorder gives to one stack's job.}
  responses:
    Error:
      description: 400 invalid, 401 unauthorized, 403 forbidden, 404 not_found, 409 conflict, refused or superseded, 503 unavailable.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  parameters:
    owner: {name: owner, in: path, required: true, schema: {type: string}, description: "The repository's owner."}
    name: {name: name, in: path, required: true, schema: {type: string}, description: "The repository's name."}
    id: {name: id, in: path, required: true, schema: {type: string}, description: "The run's id."}
    key: {name: key, in: path, required: true, schema: {type: string}, description: "The stack's key, percent-encoded."}
    stack: {name: stack, in: path, required: true, schema: {type: string}, description: "owner/name//key, percent-encoded."}
    module: {name: module, in: path, required: true, schema: {type: string}, description: "The module's key, percent-encoded."}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, default: 50}, description: "More than 500 counts as 500."}
    cursor: {name: cursor, in: query, schema: {type: string}, description: "The next_cursor of the page before."}
    q: {name: q, in: query, schema: {type: string}, description: "A part of the name or text, in any case."}
    status: {name: status, in: query, schema: {oneOf: [{$ref: "#/components/schemas/RunStatus"}, {enum: [running]}]}, description: "Only runs with this status; running is planning or applying."}
    mode: {name: mode, in: query, schema: {$ref: "#/components/schemas/Mode"}, description: "Only runs of this mode."}
    pr: {name: pr, in: query, schema: {type: integer, minimum: 1}, description: "Only runs of this pull request."}
    state: {name: state, in: query, schema: {enum: [drifted, locked, failing]}, description: "Only such stacks."}
    ref: {name: ref, in: query, schema: {type: string}, description: "A commit that was planned, seven or more of its digits, or default. Without it, the commit of run, else default."}
    run: {name: run, in: query, schema: {type: string}, description: "Adds the waves of this run."}
    repo: {name: repo, in: query, schema: {type: string}, description: "owner/name"}
    actor: {name: actor, in: query, schema: {type: string}, description: "The whole name, in any case."}
    action: {name: action, in: query, schema: {type: string}, description: "Such as unlock."}
    from: {name: from, in: query, schema: {type: string, format: date}, description: "The first day, in UTC."}
    to: {name: to, in: query, schema: {type: string, format: date}, description: "The last day, in UTC."}
  schemas:
    Mode: {enum: [plan, apply, drift]}
    RunStatus: {enum: [planning, planned, applying, applied, failed, superseded]}
    DriftKind: {enum: [clean, outside, unapplied, both, pull_request, applying, failed]}
    StackStatus: {enum: [pending, planning, planned, deferred, applying, applied, noop, skipped, changed, failed, blocked, unknown]}
    Error:
      description: Why there is no answer.
      type: object
      additionalProperties: false
      required: [code, message, details]
      properties:
        code: {enum: [invalid, unauthorized, forbidden, not_found, conflict, refused, superseded, unavailable]}
        message: {type: string}
        details: {type: object, description: "For invalid, the parameter at fault."}
    OutputsError:
      description: Why no outputs are served.
      type: object
      additionalProperties: false
      required: [code, message, details]
      properties:
        code:
          enum: [invalid, unauthorized, forbidden, not_found, conflict, superseded, unavailable, outputs_disabled,
                 outputs_not_shared, state_location_unknown, state_bucket_not_allowed, state_access_denied,
                 state_not_found, state_encrypted, state_unsupported, state_too_large, state_unreadable]
        message: {type: string}
        details: {type: object}
    Outputs:
      description: The root outputs of a state.
      type: object
      additionalProperties: false
      required: [repo, stack, serial, lineage, terraform_version, outputs, withheld]
      properties:
        repo: {type: string}
        stack: {type: string}
        serial: {type: integer}
        lineage: {type: string}
        terraform_version: {type: string}
        outputs:
          type: object
          additionalProperties:
            type: object
            required: [value, type, sensitive]
            properties:
              value: {description: Any JSON.}
              type: {description: Its type as a state writes it.}
              sensitive: {type: boolean}
        withheld: {type: array, items: {type: string}, description: "The sensitive outputs that are not shared."}
    Me:
      description: The caller.
      type: object
      additionalProperties: false
      required: [login, permissions]
      properties:
        login: {type: string}
        permissions: {type: array, items: {enum: [administer, unlock, audit, metrics]}}
    Counts:
      description: The counts of one repository, or of all.
      type: object
      additionalProperties: false
      required: [stacks, drifted, locks, approvals, running, statuses]
      properties:
        stacks: {type: integer}
        drifted: {type: integer}
        locks: {type: integer}
        approvals: {type: integer}
        running: {type: integer, description: "Runs that are not over."}
        statuses: {type: object, additionalProperties: {type: integer}, description: "Stacks by the result of their last apply."}
        repos: {type: integer, description: "Only in the overview."}
    Repo:
      description: A repository that has had a run.
      type: object
      additionalProperties: false
      required: [name, counts, last_run, error]
      properties:
        name: {type: string}
        counts: {$ref: "#/components/schemas/Counts"}
        last_run: {oneOf: [{$ref: "#/components/schemas/RunLine"}, {type: "null"}]}
        error: {type: [string, "null"], description: "Why its records cannot be read."}
    Totals:
      description: Numbers of resources.
      type: object
      additionalProperties: false
      required: [adds, changes, replaces, destroys]
      properties:
        adds: {type: integer}
        changes: {type: integer}
        replaces: {type: integer}
        destroys: {type: integer}
    RunLine:
      description: A run in a list.
      type: object
      additionalProperties: false
      required: [id, repo, mode, status, sha, actor, build, trigger, pull, created_at, finished_at, stacks, stacks_with_changes, totals]
      properties:
        id: {type: string}
        repo: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        status: {$ref: "#/components/schemas/RunStatus"}
        sha: {type: string}
        actor: {type: string}
        build: {type: string, description: "The job and the number, or empty."}
        trigger: {type: string}
        pull: {type: integer, description: "0 outside pull requests."}
        created_at: {type: string, format: date-time}
        finished_at: {type: [string, "null"], format: date-time}
        stacks: {type: integer}
        stacks_with_changes: {type: integer}
        drift: {oneOf: [{$ref: "#/components/schemas/DriftKind"}, {type: "null"}], description: "The most telling result of a drift check: drift, if any stack has it."}
        totals: {$ref: "#/components/schemas/Totals"}
    Run:
      description: A run, as the command line prints it and with a few more fields.
      type: object
      required: [id, repo, mode, status, sha, plan_run, actor, build, trigger, pull_request, created_at, finished_at, has_changes, needs_review, result, totals, costs, warnings, removed, checkpoints, stacks]
      properties:
        id: {type: string}
        repo: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        status: {$ref: "#/components/schemas/RunStatus"}
        sha: {type: string}
        plan_run: {type: string}
        actor: {type: string}
        build: {type: string}
        trigger: {type: string}
        pull_request: {type: [integer, "null"]}
        created_at: {type: string, format: date-time}
        finished_at: {type: [string, "null"], format: date-time}
        has_changes: {type: boolean}
        partial: {type: boolean, description: "Whether the plan of any stack is."}
        needs_review: {type: boolean}
        groups:
          description: The stacks that have changes, with like plans together, the most destructive and rarest first.
          type: array
          items: {type: object, required: [stacks], properties: {stacks: {type: array, items: {type: string}}}}
        result: {type: string, description: "In one sentence."}
        totals: {$ref: "#/components/schemas/Totals"}
        costs: {type: array, items: {$ref: "#/components/schemas/Cost"}, description: "One for each currency."}
        warnings: {type: array, items: {type: string}}
        removed: {type: array, items: {type: string}}
        checkpoints: {type: array, items: {$ref: "#/components/schemas/Checkpoint"}}
        stacks: {type: array, items: {$ref: "#/components/schemas/RunStack"}}
        apply_report: {oneOf: [{$ref: "#/components/schemas/ApplyReport"}, {type: "null"}]}
    ApplyReport:
      description: What happened in an apply that has not succeeded, from its first failure on. It holds no values.
      type: object
      additionalProperties: false
      required: [stacks, counts, interrupted_by, next_step]
      properties:
        counts: {$ref: "#/components/schemas/ResourceCounts"}
        interrupted_by: {type: string, description: "Who or what stopped the run, or empty."}
        next_step: {type: string, description: "Empty while the run goes on."}
        stacks:
          description: Those whose turn is over, without those that the run leaves out.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [key, status, stopped_midway, cause, counts, resources]
            properties:
              key: {type: string}
              status: {type: string, description: "The stack's status, or rejected."}
              stopped_midway: {type: boolean, description: "Whether its apply was launched and did not succeed."}
              cause: {type: string, description: "In one line, or empty."}
              counts: {$ref: "#/components/schemas/ResourceCounts"}
              resources:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [address, action, state, note]
                  properties:
                    address: {type: string}
                    action: {type: string}
                    state: {enum: [done, failed, not_started, unknown]}
                    note: {type: string}
    ResourceCounts:
      type: object
      additionalProperties: false
      required: [done, failed, not_started, unknown]
      properties:
        done: {type: integer}
        failed: {type: integer}
        not_started: {type: integer}
        unknown: {type: integer}
    RunStack:
      description: One stack in one run.
      type: object
      required: [key, status, wave, environment, tool, reasons, upstreams, has_changes, partial, destroy, options, summary, warnings, changes, remark, look_ahead, look_ahead_causes, blocked_by, error, note, checks, cost, drift, duration_ms]
      properties:
        key: {type: string}
        status: {$ref: "#/components/schemas/StackStatus"}
        wave: {type: integer}
        environment: {type: string}
        tool: {type: string, description: "terraform, tofu, or the provisioner of a stage."}
        reasons: {type: array, items: {type: string}}
        upstreams: {type: array, items: {type: string}}
        has_changes: {type: boolean}
        partial: {type: boolean, description: "Whether the tool left a part of the code out, as with -target."}
        destroy: {type: boolean}
        options:
          description: How the plan was asked for.
          type: object
          required: [replace, targets, refresh_only, rollback]
          properties:
            replace: {type: array, items: {type: string}}
            targets: {type: array, items: {type: string}}
            refresh_only: {type: boolean}
            rollback: {type: boolean}
        summary: {$ref: "#/components/schemas/Summary"}
        warnings: {type: array, items: {$ref: "#/components/schemas/ToolWarning"}}
        changes: {type: string, description: "The counts in words."}
        remark: {type: string}
        reused: {type: boolean, description: "Whether its plan was made for an earlier commit."}
        reused_from: {type: [string, "null"], description: "That commit."}
        plan_age_seconds: {type: [integer, "null"], description: "How old the plan was when it was reused."}
        other_causes:
          description: The resources whose outside changes the apply undoes, and those that the change did not cause.
          type: object
          required: [undone, drift, unapplied]
          properties:
            undone: {type: array, items: {type: string}}
            drift: {type: array, items: {type: string}}
            unapplied: {type: array, items: {type: string}}
        look_ahead: {type: boolean}
        look_ahead_causes: {type: array, items: {$ref: "#/components/schemas/Cause"}}
        blocked_by: {type: array, items: {type: string}}
        error: {type: [string, "null"]}
        note: {type: [string, "null"]}
        checks: {type: array, items: {$ref: "#/components/schemas/Check"}}
        cost: {oneOf: [{$ref: "#/components/schemas/Cost"}, {type: "null"}]}
        drift: {oneOf: [{$ref: "#/components/schemas/Drift"}, {type: "null"}]}
        duration_ms: {type: integer}
    Summary:
      description: A plan in counts and addresses.
      type: object
      additionalProperties: false
      required: [adds, changes, destroys, replaces, imports, moves, forgets, invocations, unknown_actions, output_changes, added, changed, destroyed, replaced, imported, moved, forgotten, invoked, unknown]
      properties:
        adds: {type: integer}
        changes: {type: integer}
        destroys: {type: integer}
        replaces: {type: integer}
        imports: {type: integer}
        moves: {type: integer}
        forgets: {type: integer}
        invocations: {type: integer}
        unknown_actions: {type: integer}
        output_changes: {type: integer}
        added: {type: array, items: {type: string}}
        changed: {type: array, items: {type: string}}
        destroyed: {type: array, items: {type: string}}
        replaced: {type: array, items: {type: string}}
        imported: {type: array, items: {type: string}}
        moved:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [from, to]
            properties:
              from: {type: string}
              to: {type: string}
        forgotten: {type: array, items: {type: string}, description: "They leave the state, and are not destroyed."}
        invoked: {type: array, items: {type: string}}
        transfers:
          description: What moves between this stack's state and another's.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [source, destination, from, to, incoming]
            properties:
              source: {type: string}
              destination: {type: string}
              from: {type: string, description: "The address in the source."}
              to: {type: string, description: "The address in the destination."}
              incoming: {type: boolean, description: "Whether this stack is the destination."}
        unknown:
          description: Actions that this version of Stackorder does not know, as the tool names them.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [address, action]
            properties:
              address: {type: string}
              action: {type: string}
    ToolWarning:
      description: A warning that the tool gave with a plan.
      type: object
      additionalProperties: false
      required: [summary, location, detail, failed_check]
      properties:
        summary: {type: string}
        location: {type: string, description: "The resource and the place in the code, or empty."}
        detail: {type: string, description: "Empty for whoever may not read plans."}
        failed_check: {type: boolean, description: "Whether it is the failure of a check block."}
    Cause:
      description: Planned outputs that a look-ahead plan rests on.
      type: object
      additionalProperties: false
      required: [stack, outputs]
      properties:
        stack: {type: string}
        outputs: {type: array, items: {type: string}}
        mock: {type: boolean, description: "Present if a Terragrunt unit's mock outputs stood in."}
    Check:
      description: The verdict of a policy check or of a named check.
      type: object
      additionalProperties: false
      required: [name, status, summary, details_url, updated_at]
      properties:
        name: {type: string}
        status: {enum: [pass, warn, fail]}
        summary: {type: string}
        details_url: {type: string}
        updated_at: {type: string, format: date-time}
    Cost:
      description: Infracost's estimate for a month.
      type: object
      additionalProperties: false
      required: [currency, monthly, change]
      properties:
        currency: {type: string}
        monthly: {type: string, description: "After the apply, as a decimal number."}
        change: {type: string, description: "Negative if the plan saves money."}
    Drift:
      description: Why a drift check's plan has changes.
      type: object
      additionalProperties: false
      required: [kind, outside, unapplied, pull]
      properties:
        kind: {$ref: "#/components/schemas/DriftKind"}
        outside: {type: array, items: {type: string}}
        unapplied: {type: array, items: {type: string}}
        pull: {type: integer}
    Checkpoint:
      description: What the stacks of one environment have to pass.
      type: object
      required: [environment, stacks, state, needed, not_before, decisions]
      properties:
        environment: {type: string}
        stacks: {type: array, items: {type: string}}
        state: {enum: [waiting, open, rejected]}
        needed: {type: integer}
        not_before: {type: string, format: date-time}
        expires_at: {type: [string, "null"], format: date-time, description: "When an environment is rejected for lack of approvals."}
        decisions: {type: array, items: {$ref: "#/components/schemas/Decision"}}
        gate: {type: [object, "null"], description: "For a gate of a deployment, whose environment is FILE#GATE."}
        eligible: {type: [object, "null"], description: "For an environment: `names` has its approvers when the run began, and `barred` those whose own change it is."}
    Decision:
      description: An approval or a rejection.
      type: object
      additionalProperties: false
      required: [user, approved, comment, at]
      properties:
        user: {type: string}
        approved: {type: boolean}
        comment: {type: string}
        at: {type: string, format: date-time}
    Approval:
      description: A checkpoint that waits for people.
      type: object
      additionalProperties: false
      required: [run, checkpoint, totals]
      properties:
        run: {$ref: "#/components/schemas/RunLine"}
        checkpoint: {$ref: "#/components/schemas/Checkpoint"}
        totals: {$ref: "#/components/schemas/Totals"}
    UnappliedChange:
      description: What one merge or push did to one stack, and no apply has carried out.
      type: object
      additionalProperties: false
      required: [repo, stack, sha, pr, authors, since]
      properties:
        repo: {type: string}
        stack: {type: string}
        sha: {type: string}
        pr: {type: [integer, "null"], description: The merged pull request; null for a push.}
        authors: {type: array, items: {type: string}}
        since: {type: string, format: date-time}
    Diff:
      description: A plan by resource, the most destructive first. Sensitive values are hidden.
      type: object
      additionalProperties: false
      required: [resources]
      properties:
        resources: {type: array, items: {$ref: "#/components/schemas/DiffResource"}}
    DiffResource:
      description: A resource, or an output.
      type: object
      additionalProperties: false
      required: [address, action, note, lines, omitted]
      properties:
        address: {type: string}
        action: {type: string}
        note: {type: string}
        lines: {type: array, items: {$ref: "#/components/schemas/DiffLine"}}
        omitted: {type: integer, description: "Lines left out for their number."}
    DiffLine:
      description: An attribute that differs.
      type: object
      additionalProperties: false
      required: [path, before, after, forces]
      properties:
        path: {type: string}
        before: {type: string, description: "Empty if there was no value."}
        after: {type: string}
        forces: {type: boolean, description: "Whether it forces the replacement."}
        edits:
          description: Where both values are strings of several lines, how they differ; else empty.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [kind, text]
            properties:
              kind: {enum: [same, removed, added, skipped]}
              text: {type: string, description: "A line; for skipped, how many unchanged ones it stands for."}
    Graph:
      description: As "stackorder graph --format json" prints it.
      type: object
      required: [repo, sha, tree_hash, stacks, modules, edges, warnings]
      properties:
        repo: {type: string}
        sha: {type: string}
        tree_hash: {type: string}
        stacks: {type: array, items: {type: object}}
        modules: {type: array, items: {type: object}}
        edges: {type: array, items: {type: object}}
        warnings: {type: array, items: {type: string}}
        waves: {type: array, items: {type: array, items: {type: string}}, description: "Only with run."}
    Mark:
      description: What one finished run did with one stack.
      type: object
      additionalProperties: false
      required: [run, mode, status, sha, actor, build, pull, at, duration_ms, has_changes, totals]
      properties:
        run: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        status: {$ref: "#/components/schemas/StackStatus"}
        sha: {type: string}
        actor: {type: string}
        build: {type: string}
        pull: {type: integer}
        at: {type: string, format: date-time}
        duration_ms: {type: integer}
        rejected: {type: boolean, description: "Whether it is failed only because its approval was rejected or did not come."}
        has_changes: {type: boolean}
        totals: {$ref: "#/components/schemas/Totals"}
        drift: {oneOf: [{$ref: "#/components/schemas/DriftKind"}, {type: "null"}]}
    DriftCheck:
      description: The newest drift check of a stack.
      type: object
      required: [run, sha, at, drift, note, failed_checks, drifted_since]
      properties:
        run: {type: string}
        sha: {type: string}
        at: {type: string, format: date-time}
        drift: {$ref: "#/components/schemas/Drift"}
        note: {type: string}
        failed_checks: {type: array, items: {type: string}}
        drifted_since: {type: [string, "null"], format: date-time}
    Lock:
      description: A run's claim on a stack.
      type: object
      required: [stack_id, stack_key, state_id, run_id, holder, taken_at, reason, pull, kept]
      properties:
        stack_id: {type: string}
        stack_key: {type: string}
        state_id: {type: [string, "null"]}
        run_id: {type: string}
        holder: {type: string}
        taken_at: {type: string, format: date-time}
        reason: {type: string}
        pull: {type: integer}
        kept: {enum: [run, plan, merge, unknown]}
        pull_closed: {type: boolean, description: "Whether its pull request was closed without a merge."}
        former_state:
          description: The state that the stack moves away from, which is locked too. Without a move its fields are empty.
          type: object
          properties: {key: {type: string}, id: {type: string}, backend: {type: string}, object: {type: string}}
    Link:
      description: A neighbour.
      type: object
      additionalProperties: false
      required: [key, type, reads]
      properties:
        key: {type: string}
        type: {enum: [depends_on, reads_state, looks_up]}
        reads: {type: boolean, description: "Whether the state is read, also under depends_on."}
    Stack:
      description: Where a stack stands.
      type: object
      additionalProperties: false
      required: [id, repo, key, in_graph, deleted, kind, environment, tool, state, last_plan, last_apply, drift, lock, depends_on, dependents, modules, readers]
      properties:
        id: {type: string}
        repo: {type: string}
        key: {type: string}
        in_graph: {type: boolean, description: "Whether the default branch has it."}
        deleted: {type: boolean, description: "Whether only its history is left. It is then in no list and no count."}
        kind: {enum: [plain, terragrunt, authored, stage]}
        environment: {type: string}
        tool: {type: string, description: "Empty for a stage."}
        state: {type: string}
        last_plan: {oneOf: [{$ref: "#/components/schemas/Mark"}, {type: "null"}]}
        last_apply: {oneOf: [{$ref: "#/components/schemas/Mark"}, {type: "null"}]}
        drift: {oneOf: [{$ref: "#/components/schemas/DriftCheck"}, {type: "null"}]}
        lock: {oneOf: [{$ref: "#/components/schemas/Lock"}, {type: "null"}]}
        depends_on: {type: array, items: {$ref: "#/components/schemas/Link"}}
        dependents: {type: array, items: {$ref: "#/components/schemas/Link"}}
        modules: {type: array, items: {type: string}}
        readers: {type: array, items: {type: string}, description: "Who may read its shared outputs."}
    Touch:
      description: What an apply last did to a resource.
      type: object
      additionalProperties: false
      required: [action, run, build, at]
      properties:
        action: {enum: [create, update, replace]}
        run: {type: string}
        build: {type: string}
        at: {type: string, format: date-time}
    Resource:
      description: A resource in a state, without its values.
      type: object
      additionalProperties: false
      required: [address, type, module, provider, tainted, deposed, last_change]
      properties:
        address: {type: string}
        type: {type: string}
        module: {type: string}
        provider: {type: string}
        tainted: {type: boolean}
        deposed: {type: boolean}
        last_change: {oneOf: [{$ref: "#/components/schemas/Touch"}, {type: "null"}]}
    Release:
      description: A version tag.
      type: object
      additionalProperties: false
      required: [tag, sha]
      properties:
        tag: {type: string}
        sha: {type: string}
    Consumer:
      description: A stack that uses a module.
      type: object
      additionalProperties: false
      required: [repo, stack_key, ref, behind]
      properties:
        repo: {type: string}
        stack_key: {type: string}
        ref: {type: string}
        behind: {type: [integer, "null"], description: "How many stable versions are newer."}
    Module:
      description: A module, whatever its ref.
      type: object
      additionalProperties: false
      required: [key, kind, latest, versions, consumers]
      properties:
        key: {type: string}
        kind: {enum: [local, git, registry]}
        latest: {type: [string, "null"]}
        versions: {type: array, items: {$ref: "#/components/schemas/Release"}}
        consumers: {type: array, items: {$ref: "#/components/schemas/Consumer"}}
    AuditEntry:
      description: Who did what.
      type: object
      additionalProperties: false
      required: [at, actor, action, target, details]
      properties:
        at: {type: string, format: date-time}
        actor: {type: string}
        action: {type: string}
        target: {type: string}
        details: {type: object, additionalProperties: {type: string}}
    Unlock:
      description: Frees one lock.
      type: object
      additionalProperties: false
      required: []
      properties:
        reason: {type: string, description: "For the audit log. No lock is freed without it."}
        run: {type: string, description: "Refuses with conflict unless this run still holds the locks."}
        force_state: {type: boolean, description: "Only noted in the audit log."}
    UnlockSeveral:
      description: Frees locks, all or none.
      type: object
      additionalProperties: false
      required: [repo, stacks]
      properties:
        repo: {type: string}
        stacks: {type: array, items: {type: string}}
        reason: {type: string, description: "For the audit log. No lock is freed without it."}
        run: {type: string, description: "Refuses with conflict unless this run still holds the locks."}
        force_state: {type: boolean, description: "Only noted in the audit log."}
    Released:
      description: The locks that were held.
      type: object
      additionalProperties: false
      required: [released, warnings]
      properties:
        released: {type: array, items: {$ref: "#/components/schemas/Lock"}}
        warnings: {type: array, items: {type: string}, description: "What pull requests have applied that others can now undo."}
    Rerun:
      description: The run that is made again. The new one gets its id when its build begins.
      type: object
      additionalProperties: false
      required: [run]
      properties:
        run: {type: string}
    RepoPage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Repo"}}
        next_cursor: {type: [string, "null"]}
    RunLinePage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/RunLine"}}
        next_cursor: {type: [string, "null"]}
    StackPage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Stack"}}
        next_cursor: {type: [string, "null"]}
    LockPage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Lock"}}
        next_cursor: {type: [string, "null"]}
    MarkPage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Mark"}}
        next_cursor: {type: [string, "null"]}
    ResourcePage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Resource"}}
        next_cursor: {type: [string, "null"]}
    ApprovalPage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        next_cursor: {type: [string, "null"]}
    UnappliedChangePage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/UnappliedChange"}}
        next_cursor: {type: [string, "null"]}
    FoundResource:
      description: A resource, the stack that manages it, and the other stacks that the caller may see and that know it.
      type: object
      additionalProperties: false
      required: [repo, stack_key, address, type, matched_by, related]
      properties:
        repo: {type: string}
        stack_key: {type: string}
        address: {type: string}
        type: {type: string}
        matched_by: {enum: [id, address]}
        related:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [repo, stack_key, address, relation]
            properties:
              repo: {type: string}
              stack_key: {type: string}
              address: {type: string}
              relation: {enum: [looks_up, holds, manages]}
    FoundResourcePage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/FoundResource"}}
        next_cursor: {type: [string, "null"]}
    ModulePage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Module"}}
        next_cursor: {type: [string, "null"]}
    AuditEntryPage:
      description: A page of a list.
      type: object
      additionalProperties: false
      required: [items, next_cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        next_cursor: {type: [string, "null"]}
