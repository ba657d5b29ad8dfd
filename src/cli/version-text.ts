import { version } from '../../package.json';
import { LANGUAGE_VERSION } from '../state/state';

export const VERSION_TEXT = `tsiac v${version}\nlanguage of Terraform v${LANGUAGE_VERSION}`;
