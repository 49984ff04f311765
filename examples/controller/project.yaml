# Configuration as Code creates jobs through the plugin Job DSL.
jobs:
  - script: |
      multibranchPipelineJob('infra') {
        branchSources {
          branchSource {
            source {
              github {
                // Without a lasting id, each start of Jenkins would build every branch again.
                id('infra')
                configuredByUrl(true)
                repositoryUrl('https://github.com/acme/infra')
                repoOwner('acme')
                repository('infra')
                credentialsId('github-checkout')
                traits {
                  // Branches that are not also pull requests.
                  gitHubBranchDiscovery { strategyId(1) }
                  // Each pull request, merged with its target branch.
                  gitHubPullRequestDiscovery { strategyId(1) }
                }
              }
            }
          }
        }
        // Finds the commits whose webhook was lost.
        triggers { periodicFolderTrigger { interval('1h') } }
        orphanedItemStrategy { discardOldItems { daysToKeep(30) } }
      }
