// Where a service is reached, if not at AWS's own address. The SDK would look only at the default files and profile.
import type { Env } from '../../../workdir';
import { ProviderError } from '../../provider';
import { isTrue } from './environment';
import type { Profiles } from './profiles';
import type { Service } from './service';

export type EndpointOf = (service: Pick<Service, 'name' | 'endpointNames' | 'sdkName'>) => string | undefined;

/** The services that had variables of their own before the SDKs agreed on `AWS_ENDPOINT_URL`. */
const WITH_OLDER_VARIABLES = ['dynamodb', 'iam', 's3', 'sts'];

/** `given` is the `endpoints` block. */
export function endpointsFrom(given: Env, profiles: Profiles, env: Env): EndpointOf {
  function configured(sdkName: string): string | undefined {
    if (isTrue(profiles.setting('ignore_configured_endpoint_urls'))) return undefined;
    const inEnvironment = env[`AWS_ENDPOINT_URL_${sdkName.toUpperCase()}`] || env.AWS_ENDPOINT_URL;
    if (inEnvironment) return inEnvironment;
    const { services, endpoint_url: forAll } = profiles.section(profiles.name) ?? {};
    const section = services ? profiles.section(`services.${services}`) : {};
    if (section) return section[`${sdkName}.endpoint_url`] || forAll;
    const detail = `The profile "${profiles.name}" names [services ${services}], which no shared file has. Add it.`;
    throw new ProviderError('Invalid AWS profile', detail);
  }

  function older(name: string): string | undefined {
    const upper = name.toUpperCase();
    if (!WITH_OLDER_VARIABLES.includes(name) || env[`AWS_ENDPOINT_URL_${upper}`]) return undefined;
    return env[`TF_AWS_${upper}_ENDPOINT`] || env[`AWS_${upper}_ENDPOINT`];
  }

  return ({ name, endpointNames = [name], sdkName = name }) => {
    const url = endpointNames.map((each) => given[each]).find(Boolean) || older(name) || configured(sdkName);
    if (!url) return undefined;
    const whole = url.includes('://') ? url : `https://${url}`;
    if (URL.canParse(whole)) return whole;
    const detail = `The endpoint for ${name} is not a URL. Check the endpoints argument, AWS_ENDPOINT_URL and the profile.`;
    throw new ProviderError('Invalid AWS endpoint', detail);
  };
}
